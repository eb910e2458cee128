export type Value = number | string | boolean;

/** A value for each dimension. A conditional dimension is absent while it is inactive. */
export type Configuration = Readonly<Record<string, Value>>;

/** Evenly spaced numbers, never listed: value i is (first + i * step) / scale, all whole, so the arithmetic is decimal. */
export interface Range {
  readonly first: number;
  readonly step: number;
  readonly scale: number;
  readonly count: number;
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
  | (DimensionBase & { readonly kind: 'range'; readonly range: Range })
  | (DimensionBase & { readonly kind: 'categories'; readonly values: readonly Value[] });

/** The level of a conditional dimension while it is inactive. */
export const INACTIVE = -1;

export function isNumeric(dimension: Dimension): boolean {
  return dimension.kind !== 'categories';
}

export function levelCount(dimension: Dimension): number {
  return dimension.kind === 'range' ? dimension.range.count : dimension.values.length;
}

export function valueAt(dimension: Dimension, level: number): Value {
  if (dimension.kind !== 'range') return dimension.values[level];
  const { first, step, scale } = dimension.range;
  return (first + level * step) / scale;
}

/** Undefined when the dimension has no such value. */
export function levelOf(dimension: Dimension, value: Value): number | undefined {
  if (dimension.kind !== 'range') {
    const level = (dimension.values as readonly Value[]).indexOf(value);
    return level < 0 ? undefined : level;
  }
  const { first, step, scale, count } = dimension.range;
  const level = Math.round((Number(value) * scale - first) / step) + 0;
  return level >= 0 && level < count && valueAt(dimension, level) === value ? level : undefined;
}

/** Reads own keys only, so that a dimension may be called `constructor`. */
export function valueIn(configuration: Configuration, name: string): Value | undefined {
  return Object.hasOwn(configuration, name) ? configuration[name] : undefined;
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
