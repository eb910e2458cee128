import { lineThrough, type Observations, subsetOf } from '../models/data/observations';
import { divide, type Partition, type Split } from '../models/regressors/tree';
import { extent, mean, sum } from '../numerics/statistics';
import { countWhile, indexesBelow, indexOfLargest } from '../numerics/vectors';
import { type Box, type Interval, wholeBox } from '../space/box';
import { INACTIVE, levelCount } from '../space/dimension';
import type { Encoding, Row } from '../space/encoding';
import type { SamplerSettings } from '../study/study';
import { weightsByValue } from './surrogate';

export interface Region {
  readonly box: Box;
  /** The indexes of the rows that lie in it. */
  readonly members: readonly number[];
}

/** The leaves of the tree, always in the same order. */
export function regionsOf(partition: Partition, encoding: Encoding, rows: readonly Row[]): Region[] {
  const descend = (node: Partition, box: Box, members: readonly number[]): Region[] => {
    if ('leaf' in node) return [{ box, members }];
    const { axis } = encoding.columns[node.split.column];
    const intervals = splitInterval(box[axis], node.split, encoding);
    const sides = divide(node.split, rows, members);
    return [node.yes, node.no].flatMap((child, side) => descend(child, box.with(axis, intervals[side]), sides[side]));
  };
  return descend(partition, wholeBox(encoding.dimensions), indexesBelow(rows.length));
}

/** The levels that pass the split, and those that do not. */
function splitInterval(interval: Interval, split: Split, encoding: Encoding): Interval[] {
  const { kind, axis } = encoding.columns[split.column];
  const count = levelCount(encoding.dimensions[axis]);
  const within = (low: number, high: number): Interval => ({
    ...interval,
    low: Math.max(interval.low, low),
    high: Math.min(interval.high, high),
  });
  if ('atMost' in split) {
    const passing = countWhile(count, (level) => encoding.encodeLevel(split.column, level) <= split.atMost);
    return [within(INACTIVE, passing - 1), within(passing, count)];
  }
  if (kind === 'presence') {
    const sides = [within(INACTIVE, INACTIVE), within(0, count)];
    return split.equals === 0 ? sides : sides.reverse();
  }
  const isInactive = split.equals === encoding.encodeLevel(split.column, INACTIVE) && split.equals >= count;
  const level = isInactive ? INACTIVE : split.equals;
  return [within(level, level), { ...interval, excluded: [...(interval.excluded ?? []), level] }];
}

/**
 * Lines 4 to 6 of Algorithm 3, for regions whose members are samples: the leave-one-out squared error of a line through
 * each, averaged over the standardised metrics.
 */
export function regionErrors(observations: readonly Observations[], regions: readonly Region[]): number[] {
  const weights = observations.map(({ target, data }) => weightsByValue(target, data.targets));
  return regions.map(({ members }) => {
    if (members.length === 0) return 0;
    const errors = observations.flatMap(({ data }, metric) =>
      lineThrough(subsetOf(data, members)).heldOutResiduals.map(
        (residual, index) => weights[metric][members[index]] * residual ** 2,
      ),
    );
    return mean(errors);
  });
}

export interface RegionSummary {
  /** The held-out error of its samples. */
  readonly error: number;
  /** How many valid configurations it has. */
  readonly size: number;
  /** The mean over its configurations. */
  readonly cost: number;
  /** The chance that a deployment in it ends `ok`. */
  readonly chance: number;
  /** How many more configurations can be taken from it. */
  readonly room: number;
}

/** Equation 2 can go negative. This floor leaves every region a small share. */
const MIN_SCORE = 1e-3;

/**
 * Lines 12 to 17 of Algorithm 3: each region's share of the batch, by Equation 2.
 * The paper rounds each share up, which overspends; these go by largest remainder, and never pass a region's room.
 */
export function allocate(
  regions: readonly RegionSummary[],
  weights: SamplerSettings['weights'],
  batch: number,
): number[] {
  const relative = (key: 'error' | 'size' | 'cost'): number[] => {
    const largest = extent(regions.map((region) => region[key]))[1];
    return regions.map((region) => (largest > 0 ? region[key] / largest : 0));
  };
  const [errors, sizes, costs] = [relative('error'), relative('size'), relative('cost')];
  const scores = regions.map(({ chance }, index) => {
    const score = weights.error * errors[index] + weights.size * sizes[index] - weights.cost * costs[index];
    return Math.max(score, MIN_SCORE) * Math.max(chance, MIN_SCORE) ** 2;
  });
  const rooms = regions.map(({ room }) => room);
  const shares = scores.map(() => 0);
  for (let left = Math.min(batch, sum(rooms)); left > 0; ) {
    const open = scores.map((score, index) => (shares[index] < rooms[index] ? score : 0));
    const openTotal = sum(open);
    const remainders = open.map((score) => (score > 0 ? (left * score) / openTotal : Number.NEGATIVE_INFINITY));
    // Once a region is full, the rest of its share is shared out again.
    for (let isFull = false; left > 0 && !isFull; left--) {
      const next = indexOfLargest(remainders);
      remainders[next]--;
      isFull = ++shares[next] === rooms[next];
    }
  }
  return shares;
}
