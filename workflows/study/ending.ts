import {
  ApplicationFailure,
  CancellationScope,
  ContinueAsNew,
  executeChild,
  isCancellation,
  log,
  uuid4,
} from '@temporalio/workflow';
import type { StudyEnding, StudyResult } from '../../shared/contracts/study';
import { describeLeak } from '../../shared/deployment/describe';
import type { FailureType } from '../../shared/errors';
import { messageOf, rootCause } from '../../shared/errors';
import type { Findings, StopReason } from '../../shared/study/findings';
import type { Warning } from '../../shared/study/warnings';
import { phases } from '../phases';
import { CHILD_OPTIONS, computing, notifying, storing } from '../proxies';
import { publish } from './controls';
import type { Progress } from './progress';

export function nothingMeasured(summary: string, { saved }: Progress): ApplicationFailure {
  const type: FailureType = 'NothingMeasured';
  const last = saved.lastFailure ? ` The last: ${saved.lastFailure.message}` : '';
  return ApplicationFailure.nonRetryable([`${summary}.${last}`, ...saved.leaks.map(describeLeak)].join('\n'), type);
}

/** Stores a failure or a cancel, and tells the webhook of it, before it ends the workflow. */
export async function recordingFailure(progress: Progress, explore: () => Promise<StudyResult>): Promise<StudyResult> {
  try {
    return await explore();
  } catch (error) {
    if (error instanceof ContinueAsNew) throw error;
    await progress.keptHosts.releaseAll();
    const state = isCancellation(error) ? 'cancelled' : 'failed';
    const ending = { state, reason: messageOf(rootCause(error)), leaks: progress.leaks } as const;
    // What ended the study is the failure to report, even if it also keeps this worker from the store.
    await CancellationScope.nonCancellable(() => end(progress, ending).catch(() => {}));
    throw error;
  }
}

export async function fitModel(progress: Progress): Promise<Findings> {
  publish(progress, 'modelling');
  await progress.keptHosts.releaseAll();
  // A study whose every deployment was infeasible or timed out has found something out; one where all failed has not.
  const { counts, spent } = progress.status();
  if (counts.failed > 0 && counts.failed === spent.deployments)
    throw nothingMeasured('Every deployment failed', progress);
  return computing.fitModel(progress.key, progress.budget);
}

/** Learns the phases, stores the result and calls the webhook, in that order, so that its receiver can export. */
export async function conclude(progress: Progress, findings: Findings): Promise<StudyResult> {
  const { phases, warnings } = await learnPhases(progress);
  const result = {
    id: progress.key.studyId,
    stoppedBy: progress.stoppedBy as StopReason,
    ...findings,
    spent: (findings.spent ?? 0) + (progress.saved.idleCost ?? 0) || undefined,
    phases,
    warnings: [...findings.warnings, ...warnings],
    leaks: progress.leaks,
  };
  return CancellationScope.nonCancellable(async () => {
    const undelivered = await end(progress, { state: 'completed', result });
    if (!undelivered) return result;
    const warned = { ...result, warnings: [...result.warnings, undelivered] };
    await storing.closeStudy(progress.key, { state: 'completed', result: warned });
    return warned;
  });
}

/** The performance model stands without phases, so their failure is only a warning. */
async function learnPhases(progress: Progress): Promise<Pick<StudyResult, 'phases' | 'warnings'>> {
  if (!progress.setup.learnsPhases) return { warnings: [] };
  publish(progress, 'phases');
  const { studyId } = progress.key;
  try {
    const options = {
      ...CHILD_OPTIONS,
      workflowId: progress.childId('phases'),
      staticSummary: 'Phases of the telemetry',
    };
    const learned = await executeChild(phases, { ...options, args: [{ studyId }] });
    return { phases: learned, warnings: learned.measurementWarnings ?? [] };
  } catch (error) {
    if (CancellationScope.current().consideredCancelled) throw error;
    return { warnings: [{ kind: 'no-phases', message: `No phases were learned. ${messageOf(rootCause(error))}` }] };
  }
}

/** Returns a warning if the webhook could not be told. */
async function end(progress: Progress, ending: StudyEnding): Promise<Warning | undefined> {
  const { key, notifies } = progress.setup;
  publish(progress, ending.state);
  log.info('The study has ended', { state: ending.state });
  await storing.closeStudy(key, ending);
  if (!notifies) return undefined;
  return notifying.notify(key, { deliveryId: uuid4(), studyId: key.studyId, ...ending }).then(
    () => undefined,
    (error: unknown) => ({ kind: 'not-notified', message: messageOf(rootCause(error)) }),
  );
}
