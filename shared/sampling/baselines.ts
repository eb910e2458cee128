import { hasValue } from '../models/data/observations';
import { standardise, targetFor } from '../models/data/target';
import { growPartition, type Partition, WHOLE_SPACE } from '../models/regressors/tree';
import { clamp, mean, sum } from '../numerics/statistics';
import { indexesBelow, indexOfLargest } from '../numerics/vectors';
import type { Box, Point } from '../space/box';
import { INACTIVE, isNumeric, levelCount } from '../space/dimension';
import { allocate, type RegionSummary, regionErrors, regionsOf } from './regions';
import {
  FEASIBILITY_POWER,
  growingBatch,
  isTooEarly,
  type Sampler,
  type SamplingRound,
  spreadOut,
} from './sampling-round';
import { errorsOf, PosteriorCovariance, surrogatesFor } from './surrogate';

/** How many points `uncertainty` chooses among. Its time grows with the square of this. */
const UNCERTAINTY_POOL = 600;
/** The corners double with each dimension, so `panic` keeps a random part within these two limits. */
const MAX_CORNERS = 4096;
const MAX_CATEGORIES = 32;
/** Pairs are made from this many samples at most, since their number grows with the square. */
const MAX_PAIRED = 400;

/** The paper's UNI. It still goes in rounds, to learn where deployments fail and to notice a target error. */
export const uniform: Sampler = {
  batchSize: (_problem, sampleCount) => growingBatch(sampleCount, 0.4),
  propose: (round, count) => ({ points: round.draw(count) }),
};

/** The paper's ACTL: each time, the point where a Gaussian process is least sure of what it would measure. */
export const uncertainty: Sampler = {
  batchSize: (_problem, sampleCount) => growingBatch(sampleCount, 0.4),

  propose(round, count) {
    if (isTooEarly(round)) return { points: spreadOut(round, count) };
    const pool = round.drawUniformly(UNCERTAINTY_POOL);
    if (pool.length <= count) return { points: pool };

    const surrogates = surrogatesFor(round);
    const rows = pool.map((point) => round.rowAt(point));
    const covariances = surrogates.map(({ posterior }) => new PosteriorCovariance(posterior, rows));
    const feasibilityFactors = round.chancesAt(pool).map((chance) => chance ** FEASIBILITY_POWER);
    const points = Array.from({ length: count }, () => {
      const variances = covariances.map((covariance) => covariance.variances());
      const best = indexOfLargest(
        feasibilityFactors.map((factor, index) => factor * sum(variances.map((ofMetric) => ofMetric[index]))),
      );
      feasibilityFactors[best] = -1;
      for (const covariance of covariances) covariance.pick(best);
      return pool[best];
    });
    return { points, errors: errorsOf(round, surrogates) };
  },
};

/** The paper's PANIC: the corners of the space, then the midpoints of the samples whose metrics differ most. */
export const panic: Sampler = {
  batchSize: (_problem, sampleCount) => growingBatch(sampleCount, 0.1),

  propose(round, count) {
    const points: Point[] = [];
    for (const point of cornersThenMidpoints(round)) {
      if (!round.isFree(point) || !round.space.isValid(point) || round.chancesAt([point])[0] < 0.5) continue;
      round.take(point);
      if (points.push(point) === count) break;
    }
    return { points };
  },
};

function* cornersThenMidpoints(round: SamplingRound): Generator<Point> {
  yield* corners(round);
  for (const [left, right] of pairsByDifference(round)) yield midpoint(round, left, right);
}

/** Categories have no ends, so every one of them is a corner. Where there are very many corners, a random part. */
function corners({ space, random }: SamplingRound): Point[] {
  let points: Point[] = [[]];
  for (const dimension of space.dimensions) {
    const count = levelCount(dimension);
    let ends = isNumeric(dimension) ? [0, count - 1] : indexesBelow(count);
    if (ends.length > MAX_CATEGORIES) ends = random.sample(ends, MAX_CATEGORIES);
    const levels = [...new Set(dimension.when === undefined ? ends : [INACTIVE, ...ends])];
    points = random.sample(
      points.flatMap((point) => levels.map((level) => [...point, level])),
      MAX_CORNERS,
    );
  }
  return points;
}

function pairsByDifference({ problem, space, samples, observations, random }: SamplingRound): [Point, Point][] {
  const names = problem.metrics.map(({ name }) => name);
  const targets = observations.map(({ values }) => targetFor(values, 'linear'));
  const measured = random.sample(samples, MAX_PAIRED).flatMap((sample) => {
    const point = space.pointOf(sample.configuration);
    if (!point || !names.every((name) => hasValue(sample, name))) return [];
    const values = names.map((name) => sample.metrics[name]);
    return [{ point, values: values.map((value, metric) => standardise(targets[metric], value)) }];
  });
  return measured
    .flatMap((left, index) =>
      measured.slice(0, index).map((right) => ({
        pair: [left.point, right.point] as [Point, Point],
        difference: sum(left.values.map((value, metric) => Math.abs(value - right.values[metric]))),
      })),
    )
    .sort((left, right) => right.difference - left.difference)
    .map(({ pair }) => pair);
}

/** Where there is no middle, as between two categories, it takes either end at random. */
function midpoint({ space, random }: SamplingRound, left: Point, right: Point): Point {
  return space.dimensions.map((dimension, axis) => {
    const ends = [left[axis], right[axis]];
    const hasMiddle = isNumeric(dimension) && !ends.includes(INACTIVE);
    return hasMiddle ? Math.floor((sum(ends) + random.below(2)) / 2) : ends[random.below(2)];
  });
}

/** The paper's b: the deployments in each iteration. It is raised where the budget would take over `MAX_ROUNDS`. */
const BATCH = 10;
const MAX_ROUNDS = 50;
/** How many of a region's points its mean cost and chance are taken from. */
const PROBES = 50;

/** Lines 4 and 5 of Algorithm 1, as published by Giannakopoulos et al. Its state is the tree. */
export const dtaPaper: Sampler = {
  batchSize: ({ budget }) => Math.ceil(clamp(BATCH, budget.deployments / MAX_ROUNDS, budget.deployments / 2)),

  propose(round, count, state) {
    if (round.observations.length === 0) return { points: round.draw(count) };
    // Algorithm 2: each leaf is split once in each round.
    const targets = round.observations.map(({ data }) => data.targets);
    const previous = (state as Partition | undefined) ?? WHOLE_SPACE;
    const tree = growPartition({ ...round.observations[0].data, targets }, { maxDepth: 1 }, previous);
    return { points: sample(round, tree, count), state: tree };
  },
};

/** Algorithm 3. */
function sample(round: SamplingRound, tree: Partition, batch: number): Point[] {
  const regions = regionsOf(tree, round.encoding, round.observations[0].data.rows);
  const errors = regionErrors(round.observations, regions);
  const summaries = regions.map(({ box }, index) => summarise(round, box, errors[index], batch));
  const shares = allocate(summaries, round.problem.sampler.weights, batch);
  return regions.flatMap(({ box }, index) => (shares[index] > 0 ? round.draw(shares[index], box) : []));
}

function summarise(round: SamplingRound, box: Box, error: number, batch: number): RegionSummary {
  const free = round.drawUniformly(Math.max(batch, PROBES), box);
  if (free.length === 0) return { error: 0, size: 0, cost: 0, chance: 0, room: 0 };
  return {
    error,
    size: round.space.roughSize(box),
    cost: mean(round.costsAt(free)),
    chance: mean(round.chancesAt(free)),
    room: free.length,
  };
}
