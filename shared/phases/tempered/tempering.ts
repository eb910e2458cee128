import { mean, sum, variance } from '../../numerics/statistics';
import { dot } from '../../numerics/vectors';
import { columnOf, type Series, type Span } from '../base/series';
import { gaussianEmissions } from '../hmm/emissions';
import type { Emissions } from '../hmm/hmm';

/**
 * Readings are autocorrelated, so a plain HMM counts the same evidence many times over, and flickers.
 * A tempered one divides the evidence by the number of rows that it takes to learn something new.
 */
export interface Tempering {
  /** The number of rows that it takes to learn something new: the mean autocorrelation time of the readings. */
  readonly temperature: number;
  /** Each column's own autocorrelation time, in rows. */
  readonly columnTimes: readonly number[];
  /** The first columns are readings. Any others are derived from them. */
  readonly readingCount: number;
}

// These constants were tuned with `npm run bench:phases`.
const INITIAL_TEMPERATURE = 3.3;
const FADED_CORRELATION = 0.05;
const LONGEST_LAG = 500;
const VARIANCE_FLOOR = 0.025;
const SCARCITY_VARIANCE = 3;
const DERIVED_WEIGHT = 0.5;
/** This gives a flat series a temperature too. */
const LEAST_WEIGHT = 1e-9;

export function initialTempering(width: number, readingCount: number): Tempering {
  const columnTimes = new Array<number>(width).fill(INITIAL_TEMPERATURE);
  return { temperature: INITIAL_TEMPERATURE, columnTimes, readingCount };
}

/**
 * Measures the autocorrelation of each column about the mean of each visit. A reading counts by its variance, which
 * is 1 unless it barely moves: memory that creeps by a few pages would otherwise drown the evidence of all the others.
 */
export function measureTempering(series: Series, visits: readonly Span[], readingCount: number): Tempering {
  const columnTimes = Array.from({ length: series.width }, (_, column) =>
    autocorrelationTime(columnOf(series, column), visits),
  );
  const weights = Array.from(
    { length: readingCount },
    (_, column) => variance(columnOf(series, column)) + LEAST_WEIGHT,
  );
  return { temperature: dot(weights, columnTimes.slice(0, readingCount)) / sum(weights), columnTimes, readingCount };
}

/** 1 + 2Σρ, summed until the correlation has faded. It centres `values` in place. */
function autocorrelationTime(values: Float32Array, visits: readonly Span[]): number {
  for (const { from, to } of visits) {
    const centre = mean(values.subarray(from, to));
    for (let row = from; row < to; row++) values[row] -= centre;
  }
  const covariance = (lag: number): number => {
    let total = 0;
    for (const { from, to } of visits)
      for (let row = from + lag; row < to; row++) total += values[row] * values[row - lag];
    return total;
  };
  const squares = covariance(0);
  let time = 1;
  for (let lag = 1; lag <= LONGEST_LAG && squares > 0; lag++) {
    const correlation = covariance(lag) / squares;
    if (correlation <= FADED_CORRELATION) break;
    time += 2 * correlation;
  }
  return time;
}

/**
 * Quick readings come first. A slow one, such as drifting memory, counts only for what it adds to them, and for less.
 * So does a derived column, after all the readings.
 */
export function temperedEmissions({ temperature, columnTimes, readingCount }: Tempering): Emissions {
  const isDerived = (column: number): boolean => column >= readingCount;
  return gaussianEmissions({
    varianceFloor: VARIANCE_FLOOR,
    scarcityVariance: SCARCITY_VARIANCE,
    order: [...columnTimes.keys()].sort(
      (a, b) => Number(isDerived(a)) - Number(isDerived(b)) || columnTimes[a] - columnTimes[b],
    ),
    weights: columnTimes.map(
      (time, column) =>
        ((isDerived(column) ? DERIVED_WEIGHT : 1) * Math.sqrt(Math.min(1, temperature / time))) / temperature,
    ),
  });
}
