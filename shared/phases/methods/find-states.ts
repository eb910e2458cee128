import type { PhaseMethod } from '../../study/phases';
import type { LearningJob } from '../base/checkpoints';
import type { Series } from '../base/series';
import { fitEncoding, type ReadingEncoding } from '../readings/encoding';
import type { Readings } from '../readings/readings';
import { trainingSample } from '../readings/sample';
import { crbmKMeans, paper, plainHmm, plainKMeans } from './baselines';
import { crbmHmm } from './crbm-hmm';
import { type Labeller, labelSeries } from './labeller';

export const DEFAULT_METHOD: PhaseMethod = 'crbm-hmm';

const METHODS: Readonly<Record<PhaseMethod, (series: Series, job: LearningJob) => Labeller>> = {
  'crbm-hmm': crbmHmm,
  paper,
  'crbm-kmeans': crbmKMeans,
  kmeans: plainKMeans,
  hmm: plainHmm,
};

export interface FoundStates {
  readonly encoding: ReadingEncoding;
  readonly labeller: Labeller;
  /** The state of each row. States have no names yet, and their order is arbitrary. */
  readonly states: Int32Array;
}

export function findStates(readings: Readings, job: LearningJob): FoundStates {
  const { encoding, series } = fitEncoding(readings);
  const labeller = METHODS[job.method ?? DEFAULT_METHOD](trainingSample(series), job);
  return { encoding, labeller, states: labelSeries(series, labeller) };
}
