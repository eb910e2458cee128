import type { Column } from '../../shared/study/trace';
import type { RangeQuery } from './prometheus/query-range';

const TIMEOUT_MS = 30_000;

/** `telemetry.prometheus`: for each row, given by its time in epoch seconds, the value at the nearest step. */
export async function prometheusColumns(
  server: Pick<RangeQuery, 'url' | 'queries' | 'token'>,
  rowTimes: Float64Array,
  stepSeconds: number,
): Promise<Column[]> {
  // Loaded late, since most studies never need an HTTP client.
  const { queryRange } = require('./prometheus/query-range') as typeof import('./prometheus/query-range');
  const startSeconds = rowTimes[0];
  const endSeconds = rowTimes[rowTimes.length - 1] + stepSeconds / 2;
  const found = await queryRange({ ...server, startSeconds, endSeconds, stepSeconds }, AbortSignal.timeout(TIMEOUT_MS));
  const stepOf = (seconds: number): number => Math.round((seconds - startSeconds) / stepSeconds);
  const indexByStep = new Map(Array.from(found.t, (seconds, index) => [stepOf(seconds), index]));
  const valueAt = (values: Float64Array, seconds: number): number =>
    values[indexByStep.get(stepOf(seconds)) ?? -1] ?? Number.NaN;
  return found.columns.map((column) => ({ ...column, values: rowTimes.map((time) => valueAt(column.values, time)) }));
}
