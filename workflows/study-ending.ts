import { ApplicationFailure, CancellationScope, executeChild, uuid4 } from '@temporalio/workflow';
import type { StudyEnding, StudyResult } from '../shared/contracts/study';
import { describeLeak } from '../shared/deployment/describe-result';
import type { FailureType } from '../shared/errors';
import { messageOf, rootCause } from '../shared/errors';
import type { Warning } from '../shared/study/warnings';
import { CHILD_OPTIONS } from './options';
import { phases } from './phases';
import { closeStudy, notify } from './study-activities';
import { publish } from './study-controls';
import type { Progress } from './study-progress';

export function nothingMeasured(summary: string, { saved }: Progress): ApplicationFailure {
  const type: FailureType = 'NothingMeasured';
  const last = saved.lastFailure ? ` The last: ${saved.lastFailure.message}` : '';
  return ApplicationFailure.nonRetryable([`${summary}.${last}`, ...saved.leaks.map(describeLeak)].join('\n'), type);
}

/** A study whose every deployment was infeasible or timed out has found something out; one where all failed has not. */
export function requireMeasurements(progress: Progress): void {
  const { counts, spent } = progress.status();
  if (counts.failed > 0 && counts.failed === spent.deployments)
    throw nothingMeasured('Every deployment failed', progress);
}

/** The performance model stands without phases, so their failure is only a warning. */
export async function learnPhases(progress: Progress): Promise<Pick<StudyResult, 'phases' | 'warnings'>> {
  if (!progress.setup.learnsPhases) return { warnings: [] };
  publish(progress, 'phases');
  const { studyId } = progress.key;
  try {
    const options = {
      ...CHILD_OPTIONS,
      workflowId: progress.childId('phases'),
      staticSummary: 'Phases of the telemetry',
    };
    return { phases: await executeChild(phases, { ...options, args: [{ studyId }] }), warnings: [] };
  } catch (error) {
    if (CancellationScope.current().consideredCancelled) throw error;
    return { warnings: [{ kind: 'no-phases', message: `No phases were learned. ${messageOf(rootCause(error))}` }] };
  }
}

/** The result is stored before the webhook is called, so that its receiver can export it. */
export function endWithResult(progress: Progress, result: StudyResult): Promise<StudyResult> {
  return CancellationScope.nonCancellable(async () => {
    const undelivered = await end(progress, { state: 'completed', result });
    if (!undelivered) return result;
    const warned = { ...result, warnings: [...result.warnings, undelivered] };
    await closeStudy(progress.key, { state: 'completed', result: warned });
    return warned;
  });
}

export async function endWithFailure(progress: Progress, state: 'cancelled' | 'failed', error: unknown): Promise<void> {
  // What ended the study is the failure to report, even if it also keeps this worker from the store.
  await end(progress, { state, reason: messageOf(rootCause(error)), leaks: progress.leaks }).catch(() => {});
}

async function end(progress: Progress, ending: StudyEnding): Promise<Warning | undefined> {
  const { key, notifies } = progress.setup;
  publish(progress, ending.state);
  await closeStudy(key, ending);
  if (!notifies) return undefined;
  return notify(key, { deliveryId: uuid4(), studyId: key.studyId, ...ending }).then(
    () => undefined,
    (error: unknown) => ({ kind: 'not-notified', message: messageOf(rootCause(error)) }),
  );
}
