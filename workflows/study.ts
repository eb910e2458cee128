import {
  allHandlersFinished,
  CancellationScope,
  condition,
  continueAsNew,
  isCancellation,
  workflowInfo,
} from '@temporalio/workflow';
import type { StudyInput, StudyResult } from '../shared/contracts/study';
import type { StopReason } from '../shared/study/findings';
import { chooseBatch, fitModel, openStudy } from './study-activities';
import { deployBatch } from './study-batch';
import { acceptControls, publish } from './study-controls';
import { endWithFailure, endWithResult, learnPhases, requireMeasurements } from './study-ending';
import { Progress, type SavedProgress } from './study-progress';

/** What one run of a study hands to the next. */
interface Continuation {
  readonly continued: SavedProgress;
}

/**
 * Explores a space within a budget and returns what it found: Algorithm 1 of the adaptive profiling paper.
 * Each round is a run of its own, so history stays small however large the budget is.
 */
export async function study(input: StudyInput | Continuation): Promise<StudyResult> {
  const progress = await acceptControls(begin(input));
  try {
    const stoppedBy = await playRound(progress);
    if (stoppedBy) return await conclude(progress, stoppedBy);
    await condition(allHandlersFinished);
    if (CancellationScope.current().consideredCancelled) await CancellationScope.current().cancelRequested;
  } catch (error) {
    await CancellationScope.nonCancellable(() =>
      endWithFailure(progress, isCancellation(error) ? 'cancelled' : 'failed', error),
    );
    throw error;
  }
  return continueAsNew<typeof study>({ continued: progress.saved });
}

function begin(input: StudyInput | Continuation): Progress | Promise<Progress> {
  const { continuedFromExecutionRunId, cronSchedule, attempt } = workflowInfo();
  // A cron schedule and a retry continue a run too, but with the input of whoever started it.
  const isOwnInput = continuedFromExecutionRunId !== undefined && !cronSchedule && attempt === 1;
  if (isOwnInput && 'continued' in input) return new Progress(input.continued);
  return CancellationScope.nonCancellable(() => openStudy(input as StudyInput)).then(Progress.start);
}

/** Partition and sample in an activity, then deploy. Returns why the study is over, if it is. */
async function playRound(progress: Progress): Promise<StopReason | undefined> {
  await condition(() => !progress.isPaused);
  if (progress.halt) return progress.halt;
  const { budget } = progress;
  const batch = await chooseBatch(progress.key, progress.round + 1, budget);
  progress.beginRound(batch);
  publish(progress);
  await deployBatch(progress, batch.choices);
  // An extension that came in meanwhile makes the stop out of date.
  return progress.budget === budget ? batch.stop : undefined;
}

async function conclude(progress: Progress, stoppedBy: StopReason): Promise<StudyResult> {
  publish(progress, 'modelling');
  requireMeasurements(progress);
  const findings = await fitModel(progress.key, progress.budget);
  const { phases, warnings } = await learnPhases(progress);
  return endWithResult(progress, {
    id: progress.key.studyId,
    stoppedBy,
    ...findings,
    phases,
    warnings: [...findings.warnings, ...warnings],
    leaks: progress.leaks,
  });
}
