import { evenlyChosen } from '../../advice/evenly-chosen';
import { extent } from '../../numerics/statistics';
import { indexesBelow, indexOfLargest } from '../../numerics/vectors';
import { type Dimension, levelCount, type Value, valueAt } from '../../space/dimension';

/** Positive numbers that span this ratio are better seen by their logarithms. */
const LOGARITHMIC_RATIO = 30;

export function isLogarithmic(values: readonly number[]): boolean {
  const [low, high] = extent(values);
  return low > 0 && high / low >= LOGARITHMIC_RATIO;
}

/** At most `most` of a dimension's values, in order, with both ends. A huge range is spread by ratios. */
export function stopsOf(dimension: Dimension, most: number): Value[] {
  if (dimension.kind !== 'range') return evenlyChosen(dimension.values, most);
  const count = levelCount(dimension);
  if (count <= most) return indexesBelow(count).map((level) => valueAt(dimension, level));
  const [low, high] = [0, count - 1].map((level) => valueAt(dimension, level) as number);
  const spread = isLogarithmic([low, high])
    ? (fraction: number): number => (low * (high / low) ** fraction - low) / (high - low)
    : (fraction: number): number => fraction;
  const levels = indexesBelow(most).map((stop) => Math.round(spread(stop / (most - 1)) * (count - 1)));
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
