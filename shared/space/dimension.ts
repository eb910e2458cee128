import { type ContinuousRange, cellOfNumber, numberOfCell } from './continuous';

export type Value = number | string | boolean;

/** A value for each dimension. A conditional dimension is absent while it is inactive. */
export type Configuration = Readonly<Record<string, Value>>;

/** Evenly spaced numbers, never listed: value i is (first + i * step) / scale, all whole, so the arithmetic is decimal. */
export interface Range {
  readonly first: number;
  readonly step: number;
  readonly scale: number;
  readonly count: number;
  /** Every value is valid, but they are drawn by ratio: as often from 10 to 100 as from 100 to 1000. */
  readonly isLog?: boolean;
}

export interface DimensionBase {
  readonly name: string;
  /** An expression over other dimensions. The dimension exists only where it is true. */
  readonly when?: string;
  /** What its numbers are in, such as `Mi`, where the cells of a table said so. */
  readonly unit?: string;
}

/** Numbers ascend; categories are unordered. A level is the index of a value. */
export type Dimension =
  | (DimensionBase & { readonly kind: 'numbers'; readonly values: readonly number[] })
  | (DimensionBase & { readonly kind: 'range'; readonly range: Range | ContinuousRange })
  | (DimensionBase & { readonly kind: 'categories'; readonly values: readonly Value[] });

/** The level of a conditional dimension while it is inactive. */
export const INACTIVE = -1;

export function isNumeric(dimension: Dimension): boolean {
  return dimension.kind !== 'categories';
}

export function isContinuous(dimension: Dimension): boolean {
  return dimension.kind === 'range' && 'min' in dimension.range;
}

/** Whether the study asks for it to be spread by ratio. */
export function isLogScaled(dimension: Dimension): boolean {
  return dimension.kind === 'range' && dimension.range.isLog === true;
}

/** The level that lies this fraction of the way from the first to the last, on the dimension's own scale. */
export function levelAtFraction(dimension: Dimension, fraction: number): number {
  const last = levelCount(dimension) - 1;
  const offset = ratioOffsetOf(dimension);
  return Math.round(offset === undefined ? fraction * last : offset * ((1 + last / offset) ** fraction - 1));
}

/** Of an evenly spaced range that is drawn by ratio: each value is in proportion to its level plus this. */
export function ratioOffsetOf(dimension: Dimension): number | undefined {
  if (dimension.kind !== 'range' || 'min' in dimension.range || !dimension.range.isLog) return undefined;
  return dimension.range.first / dimension.range.step;
}

export function levelCount(dimension: Dimension): number {
  return dimension.kind === 'range' ? dimension.range.count : dimension.values.length;
}

export function valueAt(dimension: Dimension, level: number): Value {
  if (dimension.kind !== 'range') return dimension.values[level];
  if ('min' in dimension.range) return numberOfCell(dimension.range, level);
  const { first, step, scale } = dimension.range;
  return (first + level * step) / scale;
}

/** The least and the greatest value of a dimension of numbers. */
export function rangeOf(dimension: Dimension): [number, number] {
  return [valueAt(dimension, 0) as number, valueAt(dimension, levelCount(dimension) - 1) as number];
}

/** Undefined when the dimension has no such value. In a continuous range, `valueAt` may give back a near neighbour. */
export function levelOf(dimension: Dimension, value: Value): number | undefined {
  if (dimension.kind !== 'range') {
    const level = (dimension.values as readonly Value[]).indexOf(value);
    return level < 0 ? undefined : level;
  }
  if ('min' in dimension.range) {
    const isInside = typeof value === 'number' && value >= dimension.range.min && value <= dimension.range.max;
    return isInside ? cellOfNumber(dimension.range, value) : undefined;
  }
  const { first, step, scale, count } = dimension.range;
  const level = Math.round((Number(value) * scale - first) / step) + 0;
  return level >= 0 && level < count && valueAt(dimension, level) === value ? level : undefined;
}

/** Whether some level stands for exactly this value. */
export function hasLevelFor(dimension: Dimension, value: Value): boolean {
  const level = levelOf(dimension, value);
  return level !== undefined && valueAt(dimension, level) === value;
}

/** Reads own keys only, so that a dimension may be called `constructor`. */
export function valueIn(configuration: Configuration, name: string): Value | undefined {
  return Object.hasOwn(configuration, name) ? configuration[name] : undefined;
}

/** The configuration's values of the settings in which it differs from the baseline. */
export function changesFrom(baseline: Configuration, configuration: Configuration): Configuration {
  return Object.fromEntries(Object.entries(configuration).filter(([name, value]) => valueIn(baseline, name) !== value));
}

/** The same text for equal configurations, whatever the order of their keys. */
export function configurationKey(configuration: Configuration): string {
  return JSON.stringify(Object.entries(configuration).sort(([left], [right]) => (left < right ? -1 : 1)));
}

/** "level=3 threads=2". */
export function describeConfiguration(configuration: Configuration): string {
  return Object.entries(configuration)
    .map(([name, value]) => `${name}=${/^[\w.+-]+$/.test(String(value)) ? value : JSON.stringify(value)}`)
    .join(' ');
}
