import type { PhaseMethod } from '../study/phases';
import { crbmKMeans, paper, plainHmm, plainKMeans } from './methods/baselines';
import { crbmHmm } from './methods/crbm-hmm';
import { type Labeller, labelSeries } from './methods/labeller';
import type { Job } from './methods/recipe';
import { type Encoding, fitEncoding } from './readings/encoding';
import type { Readings } from './readings/readings';
import { trainingSample } from './readings/sample';
import type { Series } from './series';

export const DEFAULT_METHOD: PhaseMethod = 'crbm-hmm';

const METHODS: Readonly<Record<PhaseMethod, (series: Series, job: Job) => Labeller>> = {
  'crbm-hmm': crbmHmm,
  paper,
  'crbm-kmeans': crbmKMeans,
  kmeans: plainKMeans,
  hmm: plainHmm,
};

export interface FoundStates {
  readonly encoding: Encoding;
  readonly labeller: Labeller;
  /** Of each row. States have no names yet, and their order is by chance. */
  readonly states: Int32Array;
}

export function findStates(readings: Readings, job: Job): FoundStates {
  const { encoding, series } = fitEncoding(readings);
  const labeller = METHODS[job.method ?? DEFAULT_METHOD](trainingSample(series), job);
  return { encoding, labeller, states: labelSeries(series, labeller) };
}
