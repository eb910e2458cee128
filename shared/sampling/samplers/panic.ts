import { hasValue } from '../../models/observations';
import { standardise, targetFor } from '../../models/target';
import type { Random } from '../../numerics/random';
import { sum } from '../../numerics/statistics';
import { indexesBelow } from '../../numerics/vectors';
import type { Point } from '../../space/box';
import { INACTIVE, isNumeric, levelCount } from '../../space/dimension';
import { growingBatch, type Sampler } from '../sampler';
import type { Survey } from '../survey';

const MAX_CORNERS = 4096;
const MAX_CATEGORIES = 32;
/** Pairs are made from this many samples at most, since their number grows with the square. */
const MAX_PAIRED = 400;

/** The paper's PANIC: the corners of the space, then the midpoints of the samples whose metrics differ most. */
export const panic: Sampler = {
  batchSize: (_problem, sampleCount) => growingBatch(sampleCount, 0.1),

  propose(survey, count) {
    const points: Point[] = [];
    for (const point of wanted(survey)) {
      if (!survey.isFree(point) || !survey.space.isValid(point) || survey.chancesAt([point])[0] < 0.5) continue;
      survey.take(point);
      if (points.push(point) === count) break;
    }
    return { points };
  },
};

function* wanted(survey: Survey): Generator<Point> {
  yield* corners(survey);
  for (const [left, right] of pairsByDifference(survey)) yield midpoint(survey, left, right);
}

/** Categories have no ends, so every one of them is a corner. Where there are very many corners, a random part. */
function corners({ space, random }: Survey): Point[] {
  let points: Point[] = [[]];
  for (const dimension of space.dimensions) {
    const count = levelCount(dimension);
    const ends = isNumeric(dimension) ? [0, count - 1] : someLevels(count, random);
    const levels = [...new Set(dimension.when === undefined ? ends : [INACTIVE, ...ends])];
    points = random.sample(
      points.flatMap((point) => levels.map((level) => [...point, level])),
      MAX_CORNERS,
    );
  }
  return points;
}

function someLevels(count: number, random: Random): number[] {
  return count > MAX_CATEGORIES ? random.sample(indexesBelow(count), MAX_CATEGORIES) : indexesBelow(count);
}

function pairsByDifference({ problem, space, samples, observations, random }: Survey): [Point, Point][] {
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

/** Where there is no middle, as between two categories, it takes after either. */
function midpoint({ space, random }: Survey, left: Point, right: Point): Point {
  return space.dimensions.map((dimension, axis) => {
    const ends = [left[axis], right[axis]];
    const hasMiddle = isNumeric(dimension) && !ends.includes(INACTIVE);
    return hasMiddle ? Math.floor((sum(ends) + random.below(2)) / 2) : ends[random.below(2)];
  });
}
