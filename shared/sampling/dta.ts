import { growPartition } from '../models/regressors/tree';
import { mean, sum } from '../numerics/statistics';
import { indexesBelow, indexOfLargest, itemsAt } from '../numerics/vectors';
import type { Point } from '../space/box';
import type { Row } from '../space/encoding';
import { allocate, type RegionSummary, regionErrors, regionsOf } from './regions';
import {
  FEASIBILITY_POWER,
  growingBatch,
  isTooEarly,
  type Sampler,
  type SamplingRound,
  spreadOut,
} from './sampling-round';
import { errorsOf, PosteriorCovariance, type Surrogate, surrogatesFor } from './surrogate';

// The constants from here to the blank line are tuned by `npm run bench:accuracy`.
/** Each round adds this fraction of the samples so far. */
const GROWTH = 0.2;
/** A region may take this many times its share, when the surrogates would learn more there than elsewhere. */
const MAX_SHARE_MULTIPLE = 2;
/** Measuring a point also removes its own variance. That says nothing about other points, so only this share counts. */
const OWN_VARIANCE_SHARE = 0.5;
/** A point is kept as a candidate by its weight to this power. Below 1, places of low weight still keep a few. */
const THINNING_POWER = 0.7;

/** How many points are drawn uniformly, to be thinned to the candidates. */
const POOL = 1500;
/** A round's time grows with the square of the number of candidates. A large batch gets more, in proportion. */
const CANDIDATES = 400;
const CANDIDATES_PER_PICK = 5;
/** The least cost, as a fraction of the mean, so that a free configuration is not infinitely attractive. */
const MIN_COST = 0.01;
/** Beyond this, a power of a cost could overflow, and the cheapest candidate wins anyway. */
const MAX_COST_POWER = 50;

/** A point that may be picked this round, and that stands for the part of the space around it. */
interface Candidate {
  readonly point: Point;
  readonly row: Row;
  /** How many free configurations it stands for. */
  readonly represents: number;
  /** For each metric, how much the variance here matters. */
  readonly varianceWeights: readonly number[];
  /** The chance that a deployment here ends `ok`. */
  readonly chance: number;
  readonly cost: number;
}

/** How many more points one region may take. Its candidates all hold the same object. */
interface Quota {
  left: number;
}

/**
 * Guided DTA. Algorithms 2 and 3 share the batch among the regions of a fresh tree, as in the paper.
 * Within the shares, a Gaussian process picks the points that teach it most, where the paper draws at random.
 */
export const dta: Sampler = {
  batchSize: (_problem, sampleCount) => growingBatch(sampleCount, GROWTH),

  propose(round, count) {
    if (isTooEarly(round)) return { points: spreadOut(round, count) };
    const surrogates = surrogatesFor(round);
    const candidates = drawCandidates(round, surrogates, count);
    const batch = Math.min(count, candidates.length);
    const points = batch === 0 ? [] : pick(round, surrogates, candidates, batch);
    return { points, errors: errorsOf(round, surrogates) };
  },
};

/** For each candidate, its region's share of the batch. */
function quotasOf(round: SamplingRound, candidates: readonly Candidate[], batch: number): Quota[] {
  const { observations, encoding, problem } = round;
  const { data } = observations[0];
  const tree = growPartition({ ...data, targets: observations.map((metric) => metric.data.targets) });
  const errors = regionErrors(observations, regionsOf(tree, encoding, data.rows));
  const rows = candidates.map(({ row }) => row);
  const regions = regionsOf(tree, encoding, rows);
  const summaries = regions.map(({ members }, index) => summarise(itemsAt(candidates, members), errors[index]));

  const quotas: Quota[] = [];
  for (const [index, share] of allocate(summaries, problem.sampler.weights, batch).entries()) {
    const quota = { left: MAX_SHARE_MULTIPLE * share };
    for (const member of regions[index].members) quotas[member] = quota;
  }
  return quotas;
}

function summarise(candidates: readonly Candidate[], error: number): RegionSummary {
  const size = sum(candidates.map(({ represents }) => represents));
  const meanOf = (key: 'cost' | 'chance'): number =>
    sum(candidates.map((candidate) => candidate.represents * candidate[key])) / (size || 1);
  return { error, size, cost: meanOf('cost'), chance: meanOf('chance'), room: candidates.length };
}

/** Picks one by one the candidate that most lowers the weighted variance over the space, for what it costs. */
function pick(round: SamplingRound, surrogates: Surrogate[], candidates: readonly Candidate[], batch: number): Point[] {
  const quotas = quotasOf(round, candidates, batch);
  const rows = candidates.map(({ row }) => row);
  const covariances = surrogates.map(({ posterior }, metric) => {
    const weights = candidates.map(({ varianceWeights, represents }) => varianceWeights[metric] * represents);
    return new PosteriorCovariance(posterior, rows, weights);
  });
  const costFactors = costFactorsOf(round, candidates);

  return Array.from({ length: batch }, () => {
    const gains = gainsOf(covariances, candidates);
    const best = indexOfLargest(gains.map((gain, index) => (quotas[index].left > 0 ? gain * costFactors[index] : -1)));
    quotas[best].left--;
    // An empty quota of its own keeps the candidate from being picked again.
    quotas[best] = { left: 0 };
    for (const covariance of covariances) covariance.pick(best);
    return candidates[best].point;
  });
}

/** How much measuring each candidate would lower the weighted variance, of the others and of itself, over all metrics. */
function gainsOf(covariances: readonly PosteriorCovariance[], candidates: readonly Candidate[]): number[] {
  const gains = candidates.map(() => 0);
  for (const [metric, covariance] of covariances.entries()) {
    const [varianceReductions, variances] = [covariance.varianceReductions(), covariance.variances()];
    for (let index = 0; index < gains.length; index++) {
      gains[index] +=
        varianceReductions[index] + OWN_VARIANCE_SHARE * candidates[index].varianceWeights[metric] * variances[index];
    }
  }
  return gains;
}

/** Each candidate's gain is multiplied by this: less where it may fail and, with a cost weight, where it is costly. */
export function costFactorsOf(
  { problem }: SamplingRound,
  candidates: readonly Pick<Candidate, 'chance' | 'cost'>[],
): number[] {
  const meanCost = mean(candidates.map(({ cost }) => cost)) || 1;
  const power = Math.min(problem.sampler.weights.cost, MAX_COST_POWER);
  return candidates.map(
    ({ chance, cost }) => chance ** FEASIBILITY_POWER / Math.max(cost / meanCost, MIN_COST) ** power,
  );
}

/**
 * A uniform pool, thinned in favour of high weights by priority sampling (Duffield, Lund and Thorup, 2007),
 * which keeps sums over the candidates unbiased for sums over the space.
 */
function drawCandidates(round: SamplingRound, surrogates: readonly Surrogate[], batch: number): Candidate[] {
  const points = round.drawUniformly(POOL);
  const rows = points.map((point) => round.rowAt(point));
  const chances = round.chancesAt(points);
  const costs = round.costsAt(points);
  const byMetric = surrogates.map((surrogate) => surrogate.varianceWeights(rows, round.problem.sampler.weights));
  const varianceWeights = chances.map((chance, index) => byMetric.map((ofMetric) => chance * ofMetric[index]));

  const perPoint = points.length < POOL ? 1 : Math.max(1, (round.space.roughSize() - round.samples.length) / POOL);
  // Where a range is spread by ratio, a point that was sure to be drawn stands for its own weight.
  const shares = points.map((point) => Math.max(round.space.weightOf(point) / perPoint, points.length < POOL ? 0 : 1));
  const sizes = varianceWeights.map((ofPoint, at) => Math.max(shares[at] * sum(ofPoint), 1e-9) ** THINNING_POWER);
  const priorities = sizes.map((size) => size / (1 - round.random.uniform()));
  const ranking = indexesBelow(points.length).sort((left, right) => priorities[right] - priorities[left]);
  const count = Math.max(CANDIDATES, CANDIDATES_PER_PICK * batch);
  const threshold = ranking.length > count ? priorities[ranking[count]] : 0;
  return ranking.slice(0, count).map((index) => ({
    point: points[index],
    row: rows[index],
    represents: perPoint * shares[index] * Math.max(1, threshold / sizes[index]),
    varianceWeights: varianceWeights[index],
    chance: chances[index],
    cost: costs[index],
  }));
}
