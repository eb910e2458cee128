import { clamp } from '../numerics/statistics';
import { evenlyChosen, indexesBelow, indexOfLargest } from '../numerics/vectors';
import type { Span } from '../phases/base/series';
import { timingOf } from '../phases/readings/timing';
import type { Trace } from '../study/trace';

const MOST_TRACES = 40;
const BUCKETS_IN_ALL = 10_000;
/** About one for each pixel of a wide chart. */
const MOST_BUCKETS = 1000;
const READING_DIGITS = 6;

/** Null where the bucket has no reading, one number where all its readings are the same. */
type Reading = null | number | readonly [low: number, mean: number, high: number];

/** Consecutive rows, drawn as one. Its times count from the trace's first row. */
type Bucket = readonly [fromSeconds: number, toSeconds: number, phase: number];

export interface ReducedColumn {
  readonly name: string;
  /** One for each bucket. */
  readonly readings: readonly Reading[];
}

export interface ReducedTrace {
  readonly name: string;
  readonly rowCount: number;
  readonly buckets: readonly Bucket[];
  readonly columns: readonly ReducedColumn[];
}

/** An even choice of the traces, each cut down to what a chart can show. No peak or trough is lost. */
export function reduceTraces(
  traces: readonly Trace[],
  labels: readonly Int32Array[],
  columns: readonly string[],
): ReducedTrace[] {
  const withRows = indexesBelow(traces.length).filter((index) => traces[index].t.length > 0);
  const chosen = evenlyChosen(withRows, MOST_TRACES);
  const bucketCount = Math.min(MOST_BUCKETS, Math.floor(BUCKETS_IN_ALL / chosen.length));
  return chosen.map((index) => {
    const { name, t } = traces[index];
    const spans = spansOf(t, bucketCount);
    const { rowSeconds } = timingOf(t);
    const elapsed = (time: number): number => Number((time - t[0]).toFixed(6));
    return {
      name,
      rowCount: t.length,
      buckets: spans.map(({ from, to }) => [
        elapsed(t[from]),
        elapsed(t[to - 1] + rowSeconds[to - 1]),
        commonestOf(labels[index].subarray(from, to)),
      ]),
      columns: traces[index].columns
        .filter((column) => columns.includes(column.name))
        .map((column) => ({
          name: column.name,
          readings: spans.map(({ from, to }) => readingOf(column.values.subarray(from, to))),
        })),
    };
  });
}

/** Equal stretches of time, less the empty ones, so that a pause in the clock stays a gap. */
function spansOf(t: Float64Array, count: number): Span[] {
  if (t.length <= count) return Array.from(t, (_, row) => ({ from: row, to: row + 1 }));
  const widthSeconds = (t[t.length - 1] - t[0]) / count || 1;
  const bucketAt = (row: number): number => clamp(Math.floor((t[row] - t[0]) / widthSeconds), 0, count - 1);
  const spans: Span[] = [];
  for (let from = 0, to = 1; to <= t.length; to++) {
    if (to < t.length && bucketAt(to) <= bucketAt(from)) continue;
    spans.push({ from, to });
    from = to;
  }
  return spans;
}

function commonestOf(labels: Int32Array): number {
  const counts: number[] = [];
  for (const label of labels) counts[label] = (counts[label] ?? 0) + 1;
  return indexOfLargest(counts);
}

function readingOf(values: Float64Array): Reading {
  let [low, high, total, count] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY, 0, 0];
  for (const value of values) {
    if (!Number.isFinite(value)) continue;
    low = Math.min(low, value);
    high = Math.max(high, value);
    total += value;
    count++;
  }
  if (count === 0) return null;
  const rounded = (value: number): number => Number(value.toPrecision(READING_DIGITS));
  return low === high ? rounded(low) : [rounded(low), rounded(total / count), rounded(high)];
}
