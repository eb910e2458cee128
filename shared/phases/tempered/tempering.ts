import { mean } from '../../numerics/statistics';
import { gaussianEmissions } from '../hmm/gaussian';
import type { Emissions } from '../hmm/hmm';
import { columnOf, type Series, type Span } from '../series';

/**
 * Readings are autocorrelated, so a plain HMM counts the same evidence many times over, and flickers.
 * A tempered one divides the evidence by the number of rows that it takes to learn something new.
 */
export interface Tempering {
  /** That number of rows. */
  readonly temperature: number;
  /** The same for each column: its autocorrelation time. */
  readonly columnTimes: readonly number[];
}

const FADED_CORRELATION = 0.05;
const LONGEST_LAG = 500;

export function initialTempering(width: number): Tempering {
  return { temperature: 3.3, columnTimes: new Array<number>(width).fill(3.3) };
}

/** From how the readings wander about the mean of each visit. */
export function measureTempering(series: Series, visits: readonly Span[], readingColumns: number): Tempering {
  const columnTimes = Array.from({ length: series.width }, (_, column) =>
    autocorrelationTime(columnOf(series, column), visits),
  );
  return { temperature: mean(columnTimes.slice(0, readingColumns)), columnTimes };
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
  const variance = covariance(0);
  let time = 1;
  for (let lag = 1; lag <= LONGEST_LAG && variance > 0; lag++) {
    const correlation = covariance(lag) / variance;
    if (correlation <= FADED_CORRELATION) break;
    time += 2 * correlation;
  }
  return time;
}

/** Quick columns come first. A slow one, such as drifting memory, counts for what it adds to them, and for less. */
export function temperedEmissions({ temperature, columnTimes }: Tempering, readingColumns: number): Emissions {
  const key = (c: number) => columnTimes[c] + (c >= readingColumns ? 1e6 : 0);
  return gaussianEmissions({
    varianceFloor: 0.03,
    order: columnTimes.map((_, column) => column).sort((left, right) => key(left) - key(right)),
    weights: columnTimes.map(
      (time, c) => ((c >= readingColumns ? 1 : 1) * Math.min(1, temperature / time) ** 0.5) / temperature,
    ),
  });
}
