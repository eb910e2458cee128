import { Random } from '../../numerics/random';
import { sum } from '../../numerics/statistics';
import type { LearningJob } from '../base/checkpoints';
import { kMeans } from '../base/kmeans';
import type { Coder, Hmm, Labeller } from '../base/model';
import type { Series } from '../base/series';
import { baumWelch, type FittedHmm } from '../hmm/baum-welch';
import { bernoulliEmissions } from '../hmm/emissions';
import { stickyChain } from '../hmm/hmm';
import { HmmObservations } from '../hmm/observations';
import { findTemperedHmm } from '../tempered/search';
import { type CrbmSettings, featuresOf, trainWindowCrbm } from './coder';

/** Buchaca Prats, Berral and Carrera's settings. They leave open the batch size and the initial weights. */
export const PUBLISHED_CRBM: CrbmSettings = {
  history: 50,
  hidden: 100,
  noise: 1,
  initialDeviation: 0.01,
  isAutoregressive: true,
  isCentred: false,
  rate: 0.001,
  momentum: 0.4,
  gibbsSteps: 1,
  batchSize: 128,
  epochs: 300,
  patience: 5,
  judgeBy: 'reconstruct',
};

const STARTS = 3;
const CLUSTERING_PASSES = 30;
const SEEDING_PASSES = 3;
const BAUM_WELCH_PASSES = 50;
const INITIAL_SWITCH_COST = 3;

/** As published: the CRBM's code, rounded to bits, and an HMM trained on those by Baum-Welch. */
export function paper(series: Series, job: LearningJob): Labeller {
  const coder: Coder = { ...trainWindowCrbm(series, PUBLISHED_CRBM, job), kind: 'bits' };
  const bits = featuresOf(series, coder);
  const phases = phaseCount(series, job);
  const observations = new HmmObservations(bits, 'linear', phases);
  const hmm = bestOfStarts(job, (random) => {
    const { labels, centres } = kMeans(bits, phases, SEEDING_PASSES, random);
    const coefficients = observations.labelledSums(labels, centres.length).map(bernoulliEmissions.fit);
    const initial: Hmm = { statistics: 'linear', coefficients, ...stickyChain(centres.length, INITIAL_SWITCH_COST) };
    return baumWelch(initial, bernoulliEmissions, observations, BAUM_WELCH_PASSES);
  });
  return { coder, hmm };
}

export function crbmKMeans(series: Series, job: LearningJob): Labeller {
  const coder: Coder = { ...trainWindowCrbm(series, PUBLISHED_CRBM, job), kind: 'probabilities' };
  return { coder, hmm: clusters(featuresOf(series, coder), phaseCount(series, job), job) };
}

export function plainKMeans(series: Series, job: LearningJob): Labeller {
  return { hmm: clusters(series, phaseCount(series, job), job) };
}

export function plainHmm(series: Series, job: LearningJob): Labeller {
  return { hmm: findTemperedHmm(series, series.width, job) };
}

/** These methods have no rule for the number of phases, so unless the user gives it they take the tempered HMM's. */
function phaseCount(series: Series, job: LearningJob): number {
  return job.phases ?? plainHmm(series, job).hmm.logStart.length;
}

/** The nearest centre c to a row x is the one with the largest c·x − |c|²/2. */
function clusters(points: Series, count: number, job: LearningJob): Hmm {
  return bestOfStarts(job, (random) => {
    const { centres, inertia } = kMeans(points, count, CLUSTERING_PASSES, random);
    const coefficients = centres.map((centre) => [-sum(centre.map((value) => value * value)) / 2, ...centre]);
    return {
      hmm: { statistics: 'linear', coefficients, ...stickyChain(centres.length, 0) },
      logLikelihood: -inertia / 2,
    };
  });
}

function bestOfStarts({ checkpoints, seed }: LearningJob, fit: (random: Random) => FittedHmm): Hmm {
  const fits = checkpoints.run<FittedHmm[]>({
    name: 'clusters',
    stage: 'phases',
    steps: STARTS,
    start: () => [],
    step: (earlier, index) => [...earlier, fit(new Random(seed, 'clusters', index))],
  });
  return fits.reduce((best, next) => (next.logLikelihood > best.logLikelihood ? next : best)).hmm;
}
