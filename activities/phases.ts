import type { StudyKey } from '../shared/contracts/deployment';
import type { PhasesInput, PhasesResult } from '../shared/contracts/phases';
import type { PhaseProgress } from '../shared/study/phases';
import { asActivity } from './activity';
import type { Dependencies } from './dependencies';
import { Checkpoints } from './phases/checkpoints';
import { openPhases } from './phases/open';
import { loadTraces, type PhaseSource } from './phases/source';
import { KEYS } from './store/keys';
import type { RunState } from './store/store';
import { loadStudy, requireSameStore } from './study/stored';

/** `key.studyId` is the id of the `phases` run itself. */
export interface PhasesActivities {
  /** Checks the input. Trace files are copied into the store, so that any worker can train on them. */
  loadTraces(input: PhasesInput): Promise<StudyKey>;
  /** Resumes from its last checkpoint, and reports progress in its heartbeats. */
  trainPhases(key: StudyKey): Promise<PhasesResult>;
  closePhases(key: StudyKey, state: RunState): Promise<void>;
}

export function createPhasesActivities(dependencies: Dependencies): PhasesActivities {
  const { store, computer } = dependencies;
  return {
    loadTraces: (input) =>
      asActivity(async (signal) => ({ studyId: await openPhases(dependencies, input, signal), storeId: store.id })),

    trainPhases(key) {
      let progress: PhaseProgress | undefined;
      const train = async (signal: AbortSignal): Promise<PhasesResult> => {
        requireSameStore(store, key);
        const id = key.studyId;
        const source = (await store.documents.get<PhaseSource>(id, KEYS.phaseSource)) as PhaseSource;
        const problem = source.study && (await loadStudy(store, { ...key, studyId: source.study.id })).study;
        const checkpoints = new Checkpoints(store, id);
        const training = {
          traces: await loadTraces(store, id, source),
          options: source.options,
          resumeFrom: await checkpoints.latest(),
          problem,
        };
        const { model, labels, findings, times, effects } = await computer
          .run('trainPhases', training, signal, (news) => {
            if ('progress' in news) progress = news.progress;
            else checkpoints.offer(news.checkpoint);
          })
          .finally(() => checkpoints.settled());
        const result = { id, ...findings, effects, warnings: [...source.warnings, ...findings.warnings] };
        await store.files.put(id, KEYS.phaseModel, Buffer.from(JSON.stringify(model)));
        await store.files.put(id, KEYS.phaseLabels, Buffer.concat(labels.map((trace) => Uint8Array.from(trace))));
        if (times) await store.files.put(id, KEYS.phaseTimes, Buffer.from(JSON.stringify(times)));
        await store.documents.put(id, KEYS.result, result);
        return result;
      };
      return asActivity(train, () => progress);
    },

    closePhases: (key, state) =>
      asActivity(async () => {
        await store.files.remove(key.studyId, KEYS.checkpoint);
        await store.runs.setState(key.studyId, state);
      }),
  };
}
