import { activityInfo, log } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import pLimit, { type LimitFunction } from 'p-limit';
import { DELAY_SIGNAL, type DelayReport } from '../shared/contracts/study';
import { failureSummaryOf, messageOf } from '../shared/errors';

/** Each report is an event in the study's history, which a round of 200 deployments must not fill. */
const MOST_REPORTS = 12;
const LONGEST_REASON = 300;
const REMEMBERED_DEPLOYMENTS = 1000;
const TIMEOUT_MS = 2000;

interface Reported {
  count: number;
  readonly reasons: Map<string | undefined, string>;
  /** So that the end of a delay never overtakes its start. */
  readonly inOrder: LimitFunction;
}

/** Tells studies why their deployments are retrying or waiting. Only an activity knows, so it signals the study. */
export class DelayReports {
  private readonly reported = new Map<string, Reported>();

  constructor(private readonly client: Client) {}

  /** Without a reason, the task is no longer delayed. Without a task, the reason is the whole deployment's. It never throws. */
  async report(
    { studyId, deploymentId }: { readonly studyId: string; readonly deploymentId: string },
    task: string | undefined,
    fullReason?: string,
  ): Promise<void> {
    const reason = fullReason && failureSummaryOf(fullReason).slice(0, LONGEST_REASON);
    const reported = this.reported.get(deploymentId) ?? { count: 0, reasons: new Map(), inOrder: pLimit(1) };
    if (studyId === deploymentId || !noteIfNew(reported, task, reason)) return;
    this.reported.set(deploymentId, reported);
    if (this.reported.size > REMEMBERED_DEPLOYMENTS) this.reported.delete([...this.reported.keys()][0]);
    const report: DelayReport = { deploymentId, task, reason };
    const signal = (): Promise<void> => this.client.workflow.getHandle(studyId).signal(DELAY_SIGNAL, report);
    await reported
      .inOrder(() => this.client.withDeadline(Date.now() + TIMEOUT_MS, signal))
      .catch((error: unknown) => log.debug('The study was not told of a delay', { error: messageOf(error) }));
  }
}

/** The end of a delay that was reported is always news, so the limit never leaves one standing. */
function noteIfNew(reported: Reported, task: string | undefined, reason: string | undefined): boolean {
  if (reason === undefined && reported.reasons.delete(task)) return true;
  // An earlier attempt may have reported a delay from another worker.
  const isUnchanged = reason === undefined ? activityInfo().attempt === 1 : reason === reported.reasons.get(task);
  if (isUnchanged || reported.count >= MOST_REPORTS) return false;
  reported.count++;
  if (task === undefined) reported.reasons.clear();
  if (reason) reported.reasons.set(task, reason);
  return true;
}
