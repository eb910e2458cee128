import type { Trace } from '../../study/trace';
import type { Warning } from '../../study/warnings';
import { counted } from '../../text/quantities';
import { usualStep } from './series';

/**
 * Two stretches must each have this many rows within the other's time to be separate runs, and not a few stray rows.
 */
const OVERLAPPING_ROWS = 5;

/** Traces whose times ascend: one for each run of the clock, sorted. */
export function inTimeOrder(trace: Trace, warnings: Warning[]): Trace[] {
  const runs = splitAtRestarts(trace);
  if (runs.length > 1) {
    const message = `The clock starts again ${counted(runs.length - 1, 'time')}, so each run is a trace of its own.`;
    warnings.push({ kind: 'restarts', message });
  }
  return runs.map((run) => spreadTies(sorted(run, warnings), warnings));
}

/** An unnamed trace, from the readings of each column. */
export function traceOf(t: Float64Array, names: readonly string[], readings: readonly number[][]): Trace {
  return { name: '', t, columns: names.map((name, at) => ({ name, values: Float64Array.from(readings[at]) })) };
}

export function takeRows(trace: Trace, rows: readonly number[]): Trace {
  return rearranged(trace, (values) => Float64Array.from(rows, (row) => values[row]));
}

function rearranged({ name, t, columns }: Trace, take: (values: Float64Array) => Float64Array): Trace {
  return { name, t: take(t), columns: columns.map((column) => ({ ...column, values: take(column.values) })) };
}

/** Without the rows whose time could not be read. */
export function timedRows(trace: Trace): Trace {
  const timed = [...trace.t.keys()].filter((row) => !Number.isNaN(trace.t[row]));
  return timed.length < trace.t.length ? takeRows(trace, timed) : trace;
}

function splitAtRestarts(trace: Trace): Trace[] {
  const { t } = trace;
  const descents = [0];
  for (let row = 1; row < t.length; row++) if (t[row] < t[row - 1]) descents.push(row);
  const starts = descents.filter((start, index) => {
    if (index === 0) return true;
    const before = t.subarray(descents[index - 1], start);
    const after = t.subarray(start, descents[index + 1]);
    return overlaps(before, after) && overlaps(after, before);
  });
  if (starts.length === 1) return [trace];
  return starts.map((start, index) => rearranged(trace, (values) => values.slice(start, starts[index + 1])));
}

/** A run must be long to count, since shuffled rows also ascend now and then, but never for long. */
function overlaps(run: Float64Array, other: Float64Array): boolean {
  if (run.length < 2 * OVERLAPPING_ROWS) return false;
  return run.filter((time) => time >= other[0] && time <= other[other.length - 1]).length >= OVERLAPPING_ROWS;
}

function sorted(trace: Trace, warnings: Warning[]): Trace {
  const { t } = trace;
  if (t.every((time, row) => row === 0 || time >= t[row - 1])) return trace;
  warnings.push({ kind: 'unordered-rows', message: 'The rows were not in order of time, and have been sorted.' });
  const order = [...t.keys()].sort((left, right) => t[left] - t[right]);
  return takeRows(trace, order);
}

/** A spreadsheet may save times without their seconds. Rows that share a time are then spread evenly up to the next. */
function spreadTies(trace: Trace, warnings: Warning[]): Trace {
  const { t } = trace;
  const ticks = t.filter((time, row) => row === 0 || time !== t[row - 1]);
  if (ticks.length > 0.75 * t.length) return trace;
  const tick = usualStep(ticks) || t.length;
  const spread = new Float64Array(t.length);
  for (let start = 0, end = 0; start < t.length; start = end) {
    while (t[end] === t[start]) end++;
    const room = Math.min(tick, (t[end] ?? Number.POSITIVE_INFINITY) - t[start]);
    for (let row = start; row < end; row++) spread[row] = t[start] + (room * (row - start)) / (end - start);
  }
  const message =
    'Many rows share a time, so they were spread evenly between the ticks of the clock. ' +
    'If they belong to different machines, name these in a column called "host".';
  warnings.push({ kind: 'shared-times', message });
  return { ...trace, t: spread };
}
