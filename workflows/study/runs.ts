import {
  allHandlersFinished,
  CancellationScope,
  condition,
  continueAsNew,
  log,
  patched,
  workflowInfo,
} from '@temporalio/workflow';
import type { StudyInput } from '../../shared/contracts/study';
import { storing } from '../proxies';
import { acceptControls } from './controls';
import { Progress, type SavedProgress } from './progress';

/** What one run of a study hands to the next. */
export interface Continuation {
  readonly continued: SavedProgress;
}

/** Checks and stores a new study, or takes over from the run before. */
export function open(input: StudyInput | Continuation): Promise<Progress> {
  const { continuedFromExecutionRunId, cronSchedule, attempt } = workflowInfo();
  // A cron schedule and a retry continue a run too, but with the input of whoever started it.
  const isOwnInput = continuedFromExecutionRunId !== undefined && !cronSchedule && attempt === 1;
  if (isOwnInput && 'continued' in input) return acceptControls(new Progress(input.continued));
  return acceptControls(
    CancellationScope.nonCancellable(() => storing.openStudy(input as StudyInput)).then(Progress.start),
  );
}

/** A study stays one run, and so one page in the Web UI, for as long as the server does not suggest another. */
export async function continueIfHistoryIsLarge(progress: Progress): Promise<void> {
  if (progress.isOver) return;
  // Histories of 0.1.0 continue as new after every round.
  if (patched('continue-when-history-is-large') && !workflowInfo().continueAsNewSuggested) return;
  await progress.keptHosts.releaseAll();
  await condition(allHandlersFinished);
  // A new run would not know of the cancel.
  if (CancellationScope.current().consideredCancelled) await CancellationScope.current().cancelRequested;
  log.info('Continuing as new', { round: progress.round });
  await continueAsNew({ continued: progress.saved } satisfies Continuation);
}
