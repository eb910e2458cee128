import { clamp, extent } from '../../../numerics/statistics';
import { indexesBelow } from '../../../numerics/vectors';
import type { Value } from '../../../space/dimension';

/** A number with more values than this gets a scale, and not a place for each. */
const MOST_LEVELS = 12;
const SCALE_STEPS = 50;
const LOGARITHMIC_RATIO = 30;

/** One axis of the parallel coordinates. */
export interface SampleAxis<Row> {
  readonly name: string;
  /** Where a range may begin or end, evenly spaced along the axis. */
  readonly stops: readonly Value[];
  /** Its stops are the samples' own values. */
  readonly isDiscrete: boolean;
  readonly isLogarithmic: boolean;
  /** Undefined for a sample that has none, as a failed one has no metric. */
  read(row: Row): Value | undefined;
  /** From 0 to 1. */
  placeOf(value: Value): number;
}

/** The first and last stop that are kept. */
export type Range = readonly [from: number, to: number];

/** `order` is that of the categories; without it the values are numbers. Undefined when the samples all agree. */
export function axisOf<Row>(
  name: string,
  rows: readonly Row[],
  read: SampleAxis<Row>['read'],
  { order, isMeasured = false }: { readonly order?: readonly Value[]; readonly isMeasured?: boolean } = {},
): SampleAxis<Row> | undefined {
  const seen = new Set(rows.flatMap((row) => read(row) ?? []));
  if (seen.size < 2) return undefined;
  if (order || (!isMeasured && seen.size <= MOST_LEVELS)) {
    const stops = order
      ? [...new Set([...order, ...seen])].filter((value) => seen.has(value))
      : [...seen].sort((left, right) => Number(left) - Number(right));
    const placeOf = (value: Value): number => stops.indexOf(value) / (stops.length - 1);
    return { name, stops, isDiscrete: true, isLogarithmic: false, read, placeOf };
  }
  const values = [...seen].map(Number);
  const [low, high] = extent(values);
  const isLogarithmic = low > 0 && high / low >= LOGARITHMIC_RATIO;
  const at = (step: number): number =>
    isLogarithmic ? low * (high / low) ** (step / SCALE_STEPS) : low + ((high - low) * step) / SCALE_STEPS;
  const isWhole = values.every(Number.isInteger);
  // Stops are round numbers, so that the range that is shown is exactly the one that filters.
  const inner = indexesBelow(SCALE_STEPS - 1).map((before) => {
    const decade = Math.floor(Math.log10(at(before + 1) - at(before)));
    const unit = 10 ** (isWhole ? Math.max(0, decade) : decade);
    return clamp(Number((Math.round(at(before + 1) / unit) * unit).toPrecision(12)), low, high);
  });
  const placeOf = (value: Value): number =>
    isLogarithmic ? Math.log(Number(value) / low) / Math.log(high / low) : (Number(value) - low) / (high - low);
  return { name, stops: [low, ...inner, high], isDiscrete: false, isLogarithmic, read, placeOf };
}

/** The rows that lie in every range. A row with no value on an axis is in none of its ranges. */
export function rowsWithin<Row>(rows: readonly Row[], ranges: ReadonlyMap<SampleAxis<Row>, Range>): readonly Row[] {
  const tests = [...ranges].map(([{ read, placeOf, stops }, range]) => {
    const [from, to] = range.map((stop) => placeOf(stops[stop]));
    return (row: Row): boolean => {
      const value = read(row);
      return value !== undefined && placeOf(value) >= from && placeOf(value) <= to;
    };
  });
  return rows.filter((row) => tests.every((holds) => holds(row)));
}
