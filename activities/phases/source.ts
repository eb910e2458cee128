import { selectColumns } from '../../shared/formats/traces/select';
import type { StoredSample } from '../../shared/study/sample';
import type { PhaseOptions } from '../../shared/study/study';
import type { Trace } from '../../shared/study/trace';
import type { Warning } from '../../shared/study/warnings';
import type { Store } from '../store/store';

/** A shorter trace has no room for a change of phase, and its few readings are mostly start-up. */
const FEWEST_ROWS = 4;

/** What a `phases` run learns from. */
export interface PhaseSource {
  readonly options: PhaseOptions;
  readonly warnings: readonly Warning[];
  /** Fixed when the run opens, since the study may still be adding samples. Absent for files, which are stored under the run's own id. */
  readonly study?: { readonly id: string; readonly sampleNumbers: readonly number[] };
}

export interface SourcedTrace {
  readonly trace: Trace;
  readonly sample?: StoredSample;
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
    return { sample, trace: selectColumns({ ...trace, name }, options) };
  });
}
