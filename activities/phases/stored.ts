import type { PhasesResult } from '../../shared/contracts/phases';
import type { Model } from '../../shared/models/model';
import type { PhaseModel } from '../../shared/phases/model';
import type { Trace } from '../../shared/study/trace';
import { KEYS } from '../store/keys';
import type { Store } from '../store/store';
import { loadJsonFile } from '../study/stored';
import { loadTraces, type PhaseSource } from './source';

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
  const traces = (await loadTraces(store, id, source)).map(({ trace }) => trace);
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
