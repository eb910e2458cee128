import type { Random } from '../numerics/random';
import type { Box, Interval, Point } from './box';
import { halvesOf, narrow, restrict, type SearchCell, widthOf } from './cell';
import type { Work } from './rules';

/** How much of the chance of being drawn an interval gets. */
export type Measure = (interval: Interval) => number;

export const EVEN: Measure = widthOf;
/** Every order of magnitude counts alike. Under a product or a divisor, most valid points have some small level. */
export const LOGARITHMIC: Measure = (interval) => Math.log1p(widthOf(interval) / (interval.low + 1.5));

export interface Descent {
  /** Only its levels on the descent's axes mean anything. */
  readonly point: Point;
  /** The logarithm of one over the chance of coming this way. It is -Infinity after a dead end, to leave a mean unbiased. */
  readonly logWeight: number;
}

interface Options {
  readonly axes: readonly number[];
  readonly measure: Measure;
  readonly random: Random;
  readonly work: Work;
  /** How many dead ends to back out of. */
  readonly mostDeadEnds: number;
}

/** A random valid point of the cell. Each axis in turn is narrowed, then halved down to one level, never into a refuted half. */
export function descend(
  start: SearchCell,
  { axes, measure, random, work, mostDeadEnds }: Options,
): Descent | undefined {
  const untried: { cell: SearchCell; depth: number }[] = [];
  let [cell, depth]: [SearchCell | undefined, number] = [start, 0];
  let [logWeight, deadEnds, narrowed] = [0, 0, -1];
  while (!work.isSpent) {
    if (!cell) {
      const other = untried.pop();
      if (!other || ++deadEnds > mostDeadEnds) return undefined;
      ({ cell, depth } = other);
      [logWeight, narrowed] = [-Infinity, depth];
    }
    if (cell.open.length === 0) return anywhereIn(cell.box, axes, random, logWeight);
    const axis = axes[depth];
    if (widthOf(cell.box[axis]) === 1 || !cell.open.some((rule) => rule.axes.includes(axis))) depth++;
    else if (narrowed < depth) [cell, narrowed] = [narrow(cell, axis, work), depth];
    else {
      const halves = halvesOf(cell.box[axis]);
      const lower = restrict(cell, axis, halves[0], work);
      const upper = restrict(cell, axis, halves[1], work);
      cell = lower ?? upper;
      if (!lower || !upper) continue;
      // No later choice depends on the last axis, so all of its levels are worth the same.
      const [below, above] = halves.map(depth < axes.length - 1 ? measure : EVEN);
      const chance = below / (below + above);
      const goesLower = random.uniform() < chance;
      cell = goesLower ? lower : upper;
      untried.push({ cell: goesLower ? upper : lower, depth });
      logWeight -= Math.log(goesLower ? chance : 1 - chance);
    }
  }
  return undefined;
}

export function anywhereIn(box: Box, axes: readonly number[], random: Random, logWeight = 0): Descent {
  const point = box.map(({ low }) => low);
  for (const axis of axes) point[axis] += random.below(widthOf(box[axis]));
  return { point, logWeight: axes.reduce((total, axis) => total + Math.log(widthOf(box[axis])), logWeight) };
}
