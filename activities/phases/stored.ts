import pLimit from 'p-limit';
import type { StudyKey } from '../../shared/contracts/deployment';
import type { PhasesResult } from '../../shared/contracts/phases';
import type { Model } from '../../shared/models/model';
import type { PhaseModel } from '../../shared/phases/base/model';
import { definingColumns } from '../../shared/phases/limits/defining-columns';
import type { PhaseProgress } from '../../shared/study/phases';
import type { PhaseOptions } from '../../shared/study/study';
import type { Trace } from '../../shared/study/trace';
import type { Warning } from '../../shared/study/warnings';
import { threadFunction } from '../compute/pool';
import type { Dependencies } from '../context/dependencies';
import { KEYS } from '../store/keys';
import type { Store } from '../store/store';
import { loadJsonFile, loadStudy, requireSameStore } from '../study/stored';
import type { SourcedTrace, TrainingNews } from './training';

/** A shorter trace has no room for a change of phase, and its few readings are mostly start-up. */
const FEWEST_ROWS = 4;
/** Training offers a checkpoint after every epoch, which can be far more often than is worth writing. */
const CHECKPOINT_INTERVAL_MS = 1000;

const trainPhases = threadFunction<typeof import('./training').trainPhases>(
  require.resolve('./training'),
  'trainPhases',
);

export interface StoredPhases {
  readonly result: PhasesResult;
  readonly model: PhaseModel;
  readonly traces: Trace[];
  readonly labels: Int32Array[];
  readonly times?: Model;
}

/** All that a `phases` run found, or undefined if it did not get that far. */
export async function loadPhases(store: Store, id: string): Promise<StoredPhases | undefined> {
  const result = await store.documents.get<PhasesResult>(id, KEYS.result);
  if (!result) return undefined;
  const source = (await store.documents.get<PhaseSource>(id, KEYS.phaseSource)) as PhaseSource;
  const traces = (await loadTraces(store, id, source)).map(({ trace, origin }) => origin?.recorded ?? trace);
  // One byte for each row, one trace after another.
  const joined = (await store.files.get(id, KEYS.phaseLabels)) as Uint8Array;
  let end = 0;
  const labels = traces.map(({ t }) => {
    end += t.length;
    return Int32Array.from(joined.subarray(end - t.length, end));
  });
  const model = (await loadJsonFile<PhaseModel>(store, id, KEYS.phaseModel)) as PhaseModel;
  return { result, model, traces, labels, times: await loadJsonFile<Model>(store, id, KEYS.phaseTimes) };
}

/** What a `phases` run learns from. */
export interface PhaseSource {
  readonly options: PhaseOptions;
  readonly warnings: readonly Warning[];
  /** The files have no clock. */
  readonly countsRows?: boolean;
  /** Fixed when the run opens, since the study may still be adding samples. Absent for files, which are stored under the run's own id. */
  readonly study?: { readonly id: string; readonly sampleNumbers: readonly number[] };
}

export async function loadTraces(
  store: Store,
  runId: string,
  { study, options }: PhaseSource,
): Promise<SourcedTrace[]> {
  if (!study) return store.traces.list(runId);
  const numbers = new Set(study.sampleNumbers);
  const samples = (await store.samples.list(study.id)).filter(({ number }) => numbers.has(number));
  const byDeployment = new Map(samples.map((sample) => [sample.deploymentId, sample]));
  return (await store.traces.list(study.id)).flatMap(({ deploymentId, replica, repeat, trace }) => {
    const sample = byDeployment.get(deploymentId);
    if (!sample || trace.t.length < FEWEST_ROWS) return [];
    const name = `${sample.number}/${replica}${repeat > 1 ? `/${repeat}` : ''}`;
    const recorded = { ...trace, name };
    return { trace: definingColumns(recorded, options), origin: { sample, replica, repeat, recorded } };
  });
}

/** Trains from the run's last checkpoint, and stores what it finds. */
export async function trainAndStore(
  { store, pool }: Dependencies,
  key: StudyKey,
  onProgress: (progress: PhaseProgress) => void,
  signal: AbortSignal,
): Promise<PhasesResult> {
  requireSameStore(store, key);
  const id = key.studyId;
  const source = (await store.documents.get<PhaseSource>(id, KEYS.phaseSource)) as PhaseSource;
  const training = {
    traces: await loadTraces(store, id, source),
    options: { ...source.options, countsRows: source.countsRows },
    resumeFrom: await store.files.get(id, KEYS.checkpoint),
    study: source.study && (await loadStudy(store, { ...key, studyId: source.study.id })).study,
    samples: source.study && (await store.samples.list(source.study.id)),
  };
  const inOrder = pLimit(1);
  let savedAtMs = 0;
  const onNews = (news: TrainingNews): void => {
    if ('progress' in news) onProgress(news.progress);
    else if (Date.now() - savedAtMs >= CHECKPOINT_INTERVAL_MS) {
      savedAtMs = Date.now();
      // A checkpoint that cannot be written costs only time, and only after a crash.
      inOrder(() => store.files.put(id, KEYS.checkpoint, news.checkpoint)).catch(() => {});
    }
  };
  const { model, labels, findings, times, effects } = await pool
    .run(trainPhases, [training], signal, onNews)
    .finally(() => inOrder(() => {}));
  const result = { id, ...findings, effects, warnings: [...source.warnings, ...findings.warnings] };
  await store.files.put(id, KEYS.phaseModel, Buffer.from(JSON.stringify(model)));
  await store.files.put(id, KEYS.phaseLabels, Buffer.concat(labels.map((trace) => Uint8Array.from(trace))));
  if (times) await store.files.put(id, KEYS.phaseTimes, Buffer.from(JSON.stringify(times)));
  await store.documents.put(id, KEYS.result, result);
  return result;
}
