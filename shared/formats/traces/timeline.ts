import { itemsAt } from '../../numerics/vectors';
import type { Trace } from '../../study/trace';
import type { Warning } from '../../study/warnings';
import { RESTARTS, restartsIn, usualStep } from './series';
import { readTimes } from './times';

/** Traces whose times ascend: one for each run of the clock, sorted. */
export function inTimeOrder(trace: Trace, warnings: Warning[]): Trace[] {
  const starts = restartsIn(trace.t);
  if (starts.length === 1) return [spreadTies(sorted(trace, warnings), warnings)];
  warnings.push(RESTARTS);
  const runs = starts.map((start, index) => rearranged(trace, (values) => values.slice(start, starts[index + 1])));
  return runs.map((run) => spreadTies(sorted(run, warnings), warnings));
}

/**
 * The rows of a tool such as vmstat, numbered if their `stamps` are blank. Columns that are not `levels` are rates,
 * and on the first row they are averages since boot.
 */
export function toolTrace(names: readonly string[], rows: number[][], stamps: string[], levels: RegExp): Trace {
  const t = stamps[0] ? readTimes(stamps).seconds : Float64Array.from(rows.keys());
  const columns = names.map((name, at) => ({
    name,
    values: Float64Array.from(rows, (cells, row) => (row > 0 || levels.test(name) ? cells[at] : Number.NaN)),
  }));
  const timed = [...t.keys()].filter((row) => !Number.isNaN(t[row]));
  return rearranged({ name: '', t, columns }, (values) => new Float64Array(itemsAt(values, timed)));
}

function rearranged({ name, t, columns }: Trace, take: (values: Float64Array) => Float64Array): Trace {
  return { name, t: take(t), columns: columns.map((column) => ({ ...column, values: take(column.values) })) };
}

function sorted(trace: Trace, warnings: Warning[]): Trace {
  const { t } = trace;
  if (t.every((time, row) => row === 0 || time >= t[row - 1])) return trace;
  warnings.push({ kind: 'unordered-rows', message: 'The rows were not in order of time, and have been sorted.' });
  const order = [...t.keys()].sort((left, right) => t[left] - t[right]);
  return rearranged(trace, (values) => new Float64Array(itemsAt(values, order)));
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
    'If they belong to different machines or devices, give --by with the column that names them.';
  warnings.push({ kind: 'shared-times', message });
  return { ...trace, t: spread };
}
