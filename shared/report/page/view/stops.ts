import { evenlyChosen, indexesBelow, indexOfLargest } from '../../../numerics/vectors';
import {
  type Dimension,
  isLogScaled,
  levelAtFraction,
  levelCount,
  type Value,
  valueAt,
} from '../../../space/dimension';

/** Evenly spaced values that span this ratio are better seen by their logarithms. */
const HUGE_RATIO = 1000;

/** Whether a number's values grow by ratios, as 1, 2, 4, 8 do, or span a huge range. */
export function growsByRatios(dimension: Dimension): boolean {
  if (isLogScaled(dimension)) return true;
  const last = levelCount(dimension) - 1;
  const [low, below, above, high] = [0, Math.floor(last / 2), Math.ceil(last / 2), last].map((level) =>
    Number(valueAt(dimension, level)),
  );
  const middle = (below + above) / 2;
  return low > 0 && high >= 4 * low && (high / low >= HUGE_RATIO || middle - low < (high - low) / 3);
}

/** At most `most` of a dimension's values, in order, with both ends. A huge range is spread by ratios. */
export function stopsOf(dimension: Dimension, most: number): Value[] {
  if (dimension.kind !== 'range') return evenlyChosen(dimension.values, most);
  const count = levelCount(dimension);
  if (count <= most) return indexesBelow(count).map((level) => valueAt(dimension, level));
  const [low, high] = [0, count - 1].map((level) => valueAt(dimension, level) as number);
  const spread = growsByRatios(dimension)
    ? (fraction: number): number => (low * (high / low) ** fraction - low) / (high - low)
    : (fraction: number): number => fraction;
  const levels = indexesBelow(most)
    .map((stop) => stop / (most - 1))
    .map((fraction) => levelAtFraction(dimension, isLogScaled(dimension) ? fraction : spread(fraction)));
  return [...new Set(levels)].map((level) => valueAt(dimension, level));
}

/** The index of the stop that stands for a value: the nearest number, or the same category. -1 when none does. */
export function stopFor(dimension: Dimension, stops: readonly Value[], value: Value | undefined): number {
  if (value === undefined) return -1;
  if (dimension.kind === 'categories') return stops.indexOf(value);
  return indexOfLargest(stops.map((stop) => -Math.abs(Number(stop) - Number(value))));
}

/** As `stopsOf`, with `value` among them. */
export function stopsThrough(dimension: Dimension, most: number, value: Value): Value[] {
  const stops = stopsOf(dimension, most);
  if (stops.includes(value)) return stops;
  if (dimension.kind === 'categories') return stops.with(-1, value);
  return [...stops, value].sort((left, right) => Number(left) - Number(right));
}
