import type { PhaseMethod } from '../../contracts/phases';
import type { Series } from '../series';
import { crbmKMeans, paper, plainHmm, plainKMeans } from './baselines';
import { crbmHmm } from './crbm-hmm';
import type { Labeller } from './labeller';
import type { Job } from './recipe';

export const METHODS: Readonly<Record<PhaseMethod, (series: Series, job: Job) => Labeller>> = {
  'crbm-hmm': crbmHmm,
  paper,
  'crbm-kmeans': crbmKMeans,
  kmeans: plainKMeans,
  hmm: plainHmm,
};
