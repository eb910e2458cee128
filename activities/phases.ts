import type { StudyKey } from '../shared/contracts/deployment';
import type { PhasesInput, PhasesResult } from '../shared/contracts/phases';
import type { PhaseProgress } from '../shared/study/phases';
import { type ActivityDependencies, asActivity, callingWorkflow } from './activity';
import { openPhases } from './phases/open';
import { trainAndStore } from './phases/stored';
import { KEYS } from './store/keys';
import type { RunState } from './store/store';

/** `key.studyId` is the id of the `phases` run itself. */
export interface PhasesActivities {
  /** Checks the input. Trace files are copied into the store, so that any worker can train on them. */
  loadTraces(input: PhasesInput): Promise<StudyKey>;
  /** Resumes from its last checkpoint, and reports progress in its heartbeats. */
  trainPhases(key: StudyKey): Promise<PhasesResult>;
  closePhases(key: StudyKey, state: RunState): Promise<void>;
}

export function createPhasesActivities(deps: ActivityDependencies): PhasesActivities {
  const { store } = deps;
  return {
    loadTraces: (input) =>
      asActivity(async (signal) => {
        await openPhases(deps, callingWorkflow(), input, signal);
        return { studyId: callingWorkflow().workflowId, storeId: store.id };
      }),

    trainPhases(key) {
      let latest: PhaseProgress | undefined;
      const onProgress = (progress: PhaseProgress): void => {
        latest = progress;
      };
      return asActivity(
        (signal) => trainAndStore(deps, key, onProgress, signal),
        () => latest,
      );
    },

    closePhases: (key, state) =>
      asActivity(async () => {
        await store.files.remove(key.studyId, KEYS.checkpoint);
        await store.runs.setState(key.studyId, state);
      }),
  };
}
