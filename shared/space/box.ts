import type { Random } from '../numerics/random';
import { type Dimension, INACTIVE, levelCount, ratioOffsetOf } from './dimension';

/** A configuration as one level for each dimension, in the space's order. */
export type Point = readonly number[];

/** The levels from `low` to `high` inclusive, less the `excluded` ones, which is how a category is split off. */
export interface Interval {
  readonly low: number;
  readonly high: number;
  readonly excluded?: readonly number[];
  /** Present when its levels are drawn by ratio: the dimension's `ratioOffsetOf`. */
  readonly ratioOffset?: number;
}

/** An axis-aligned part of a space: an interval for each dimension. */
export type Box = readonly Interval[];

export function wholeBox(dimensions: readonly Dimension[]): Box {
  return dimensions.map((dimension) => {
    const interval = { low: dimension.when ? INACTIVE : 0, high: levelCount(dimension) - 1 };
    const ratioOffset = ratioOffsetOf(dimension);
    return ratioOffset === undefined ? interval : { ...interval, ratioOffset };
  });
}

export function intervalHas({ low, high, excluded }: Interval, level: number): boolean {
  return level >= low && level <= high && !excluded?.includes(level);
}

export function boxHas(box: Box, point: Point): boolean {
  return box.every((interval, axis) => intervalHas(interval, point[axis]));
}

/** How many levels the interval has, not counting "inactive". */
export function activeLevelCount({ low, high, excluded = [] }: Interval): number {
  const first = Math.max(low, 0);
  return Math.max(0, high - first + 1 - new Set(excluded.filter((level) => level >= first && level <= high)).size);
}

/** The interval must have an active level. */
export function drawActiveLevel(interval: Interval, random: Random): number {
  const { high, ratioOffset } = interval;
  const first = Math.max(interval.low, 0);
  for (;;) {
    const level =
      ratioOffset === undefined
        ? first + random.below(high - first + 1)
        : first + Math.floor((first + ratioOffset) * Math.expm1(random.uniform() * logWidth(first, high, ratioOffset)));
    if (intervalHas(interval, level)) return level;
  }
}

/** How much more often than the average level of `whole` those from `low` to `high` are drawn. Mostly it is 1. */
export function densityOf(whole: Interval, low: number, high: number): number {
  const { ratioOffset } = whole;
  if (ratioOffset === undefined || high === INACTIVE) return 1;
  const mean = (first: number, last: number): number => logWidth(first, last, ratioOffset) / (last - first + 1);
  return mean(Math.max(low, 0), high) / mean(0, whole.high);
}

/** Each level reaches from its own value to the next one. */
function logWidth(first: number, last: number, ratioOffset: number): number {
  return Math.log1p((last - first + 1) / (first + ratioOffset));
}

export function pointKey(point: Point): string {
  return point.join(',');
}
