import type { StudyInput, StudyResult } from '../../shared/contracts/study';
import { chooseBatch, deployBatch } from './batch';
import { conclude, fitModel, recordingFailure } from './ending';
import { type Continuation, continueIfHistoryIsLarge, open } from './runs';

/** Explores a space within a budget, and returns what it found. This is Algorithm 1 of the adaptive profiling paper. */
export async function study(input: StudyInput | Continuation): Promise<StudyResult> {
  const progress = await open(input);
  return recordingFailure(progress, async () => {
    while (!progress.isOver) {
      const batch = await chooseBatch(progress); // partition and sample
      await deployBatch(progress, batch);
      await continueIfHistoryIsLarge(progress);
    }
    return conclude(progress, await fitModel(progress));
  });
}
