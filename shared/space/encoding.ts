import { extent, mean } from '../numerics/statistics';
import {
  type Configuration,
  type Dimension,
  isLogScaled,
  levelAtFraction,
  levelCount,
  type Value,
  valueAt,
  valueIn,
} from './dimension';

export type Scale = 'linear' | 'log';

/** A configuration as numbers: one for each column, and after those one for each estimate by a prior. */
export type Row = readonly number[];

/** `axis` is the index of the dimension that the column comes from. */
export type EncodedColumn =
  /** From 0 to 1. */
  | {
      readonly kind: 'number';
      readonly axis: number;
      /** Where the dimension's values fall, or a spread of places when it has many. */
      readonly knots: readonly number[];
      /** Where the knots would fall if the scale were linear. */
      readonly linearKnots: readonly number[];
      /** It has many values, evenly spaced, so most of them lie at the top of a logarithmic scale. */
      readonly isLongRange?: boolean;
    }
  /** The index of a value. A `presence` column is 1 while a conditional number is active, and otherwise 0. */
  | { readonly kind: 'category' | 'presence'; readonly axis: number; readonly count: number };

/** What an earlier study expects of one metric, standardised. */
export interface PriorEstimate {
  readonly metric: string;
  at(configuration: Configuration): number;
}

/** Where the rows hold a prior's estimate, and its mean over the samples. */
export interface PriorCell {
  readonly cell: number;
  readonly centre: number;
}

interface Encoder {
  readonly column: EncodedColumn;
  encode(value: Value | undefined): number;
}

/** A dimension with more values than this gets knots at `SPREAD_GAPS` intervals, since each gap is a hyperparameter. */
const MAX_KNOTS = 24;
const SPREAD_GAPS = 6;
const EVEN_FRACTIONS = Array.from({ length: SPREAD_GAPS + 1 }, (_, index) => index / SPREAD_GAPS);
/** Least squares takes time with the cube of the features, so a category's later values share one baseline. */
const MAX_INDICATORS = 40;

const isPresent = (value: Value | undefined): number => (value === undefined ? 0 : 1);

/** Turns configurations into rows. A dimension that never varies has no column. */
export class Encoding {
  readonly columns: readonly EncodedColumn[];
  private readonly encoders: readonly Encoder[];

  /** `seen` are the sampled configurations, since reused ones may hold values that the dimensions do not list. */
  constructor(
    readonly dimensions: readonly Dimension[],
    seen: readonly Configuration[],
    scale: Scale,
    private readonly estimates: readonly PriorEstimate[] = [],
  ) {
    this.encoders = dimensions.flatMap((dimension, axis): Encoder[] => {
      const values = new Set(seen.map((configuration) => valueIn(configuration, dimension.name)));
      if (dimension.when !== undefined) values.add(undefined);
      if (dimension.kind === 'categories') return categoryEncoders(axis, [...dimension.values, ...values]);
      const encoders = numberEncoders(axis, dimension, [...values], scale);
      if (!values.has(undefined)) return encoders;
      return [...encoders, { column: { kind: 'presence', axis, count: 2 }, encode: isPresent }];
    });
    this.columns = this.encoders.map(({ column }) => column);
  }

  encode(configuration: Configuration): Row {
    const row = this.encoders.map(({ column, encode }) =>
      encode(valueIn(configuration, this.dimensions[column.axis].name)),
    );
    for (const estimate of this.estimates) row.push(estimate.at(configuration));
    return row;
  }

  /** Undefined when no prior has the metric. `rows` are the samples'. */
  priorCellsOf(metric: string, rows: readonly Row[]): PriorCell[] | undefined {
    const cells = this.estimates.flatMap((each, index) =>
      each.metric === metric ? [this.columns.length + index] : [],
    );
    return cells.length > 0 ? cells.map((cell) => ({ cell, centre: mean(rows.map((row) => row[cell])) })) : undefined;
  }

  /** Where one level of a column's dimension falls in that column. */
  encodeLevel(column: number, level: number): number {
    return this.encoders[column].encode(valueAt(this.dimensions[this.columns[column].axis], level));
  }
}

/** A row for models that take only numbers: each category becomes indicators, one alone when it has two values. */
export function featuresOf(columns: readonly EncodedColumn[], row: Row): number[] {
  const features: number[] = [];
  columns.forEach((column, index) => {
    if (column.kind === 'number' || column.count === 2) features.push(row[index]);
    else
      for (let level = 0; level < Math.min(column.count, MAX_INDICATORS); level++)
        features.push(row[index] === level ? 1 : 0);
  });
  return features;
}

function categoryEncoders(axis: number, values: readonly (Value | undefined)[]): Encoder[] {
  const indexes = new Map([...new Set(values)].map((value, index) => [value, index]));
  if (indexes.size < 2) return [];
  return [{ column: { kind: 'category', axis, count: indexes.size }, encode: (value) => indexes.get(value) ?? 0 }];
}

/** An inactive number lies at 0, with the lowest value; its presence column tells the two apart. */
function numberEncoders(axis: number, dimension: Dimension, seen: (Value | undefined)[], scale: Scale): Encoder[] {
  const count = levelCount(dimension);
  const hasMany = count > MAX_KNOTS;
  const levels = hasMany ? EVEN_FRACTIONS.map((fraction) => levelAtFraction(dimension, fraction)) : Array(count).keys();
  const listed = Array.from(levels, (level) => valueAt(dimension, level) as number);
  const [low, high] = extent([...listed, ...seen.filter((value) => typeof value === 'number')]);
  if (low === high) return [];

  const isLog = isLogScaled(dimension);
  const transform = scale === 'log' || isLog ? logarithmFor(low, listed) : (value: number): number => value;
  const origin = transform(low);
  const span = transform(high) - origin;
  const encode = (value: Value | undefined): number =>
    typeof value === 'number' ? (transform(Math.max(value, low)) - origin) / span : 0;
  const byRatios =
    hasMany && low > 0 && !isLog ? EVEN_FRACTIONS.slice(1, -1).map((fraction) => low * (high / low) ** fraction) : [];
  const byPlace = new Map(
    [low, high, ...listed, ...byRatios].toSorted((left, right) => left - right).map((value) => [encode(value), value]),
  );
  const linearKnots = [...byPlace.values()].map((value) => (value - low) / (high - low));
  const isLongRange = hasMany && dimension.kind === 'range' && !isLog;
  return [{ column: { kind: 'number', axis, knots: [...byPlace.keys()], linearKnots, isLongRange }, encode }];
}

/** Resources act by ratios, so numbers are taken by their logarithm; with a zero, only if they grow as 0, 1, 10, 100 do. */
function logarithmFor(low: number, listed: readonly number[]): (value: number) => number {
  if (low > 0) return Math.log;
  const growsByRatios =
    low === 0 && listed.length > 2 && listed[(listed.length - 1) >> 1] < listed[listed.length - 1] / 4;
  return growsByRatios ? (value) => Math.log(value + listed[1] / 2) : (value) => value;
}
