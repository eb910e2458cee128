import type { Random } from '../numerics/random';
import { type Dimension, INACTIVE, levelCount } from './dimension';

/** A configuration as one level for each dimension, in the space's order. */
export type Point = readonly number[];

/** The levels from `low` to `high` inclusive, less the `excluded` ones, which is how a category is split off. */
export interface Interval {
  readonly low: number;
  readonly high: number;
  readonly excluded?: readonly number[];
}

/** An axis-aligned part of a space: an interval for each dimension. */
export type Box = readonly Interval[];

export function wholeBox(dimensions: readonly Dimension[]): Box {
  return dimensions.map((dimension) => ({ low: dimension.when ? INACTIVE : 0, high: levelCount(dimension) - 1 }));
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
  const first = Math.max(interval.low, 0);
  for (;;) {
    const level = first + random.below(interval.high - first + 1);
    if (intervalHas(interval, level)) return level;
  }
}

export function pointKey(point: Point): string {
  return point.join(',');
}
