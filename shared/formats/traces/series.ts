import { InputError } from '../../errors';
import { LIMITS } from '../../limits';
import { median } from '../../numerics/statistics';
import { countWhile } from '../../numerics/vectors';
import type { Trace } from '../../study/trace';
import type { Warning } from '../../study/warnings';
import { counted, formatNumber } from '../../text/quantities';
import type { TraceFile } from './format';

interface Series {
  readonly name: string;
  readonly times: number[];
  readonly values: number[];
}

/** Gathers readings that arrive one at a time, in any order, and joins them by time into a trace for each host. */
export class SeriesSet {
  private readonly hosts = new Map<string, Map<string, Series>>();
  private seriesCount = 0;

  constructor(private readonly source: string) {}

  add(host: string, name: string, seconds: number, value: number): void {
    const series = this.hosts.get(host)?.get(name) ?? this.start(host, name);
    series.times.push(seconds);
    series.values.push(value);
  }

  /** With the reader's own warnings, and one for any readings that could not keep their own time. */
  toFile(given: readonly Warning[] = []): TraceFile {
    const warnings = [...given];
    const tally = { readings: 0, displaced: 0, moved: 0 };
    const traces = [...this.hosts].flatMap(([host, named]) => {
      const runs = runsOf([...named.values()]);
      if (runs.length > 1) warnings.push(RESTARTS);
      return runs.map((run): Trace => {
        const t = commonTimes(run);
        tally.readings += t.length * run.length;
        checkReadings(tally.readings, this.source);
        return { name: host, t, columns: run.map((each) => ({ name: each.name, values: valuesAt(t, each, tally) })) };
      });
    });
    const message = `Left out ${counted(tally.displaced, 'reading')} for a later one of the same series at the same time. If they are of different sources, give --by.`;
    if (tally.displaced > 0) warnings.push({ kind: 'shared-times', message });
    const remark = `Series are read at different instants, so ${counted(tally.moved, 'reading')} joined the nearest row.`;
    return { traces, warnings, remarks: tally.moved > 0 ? [remark] : [] };
  }

  private start(host: string, name: string): Series {
    checkReadings(0, this.source, ++this.seriesCount);
    const series = { name, times: [], values: [] };
    this.hosts.set(host, (this.hosts.get(host) ?? new Map<string, Series>()).set(name, series));
    return series;
  }
}

export const RESTARTS: Warning = {
  kind: 'restarts',
  message: 'The clock starts again or is set back, so each run of it is a trace of its own.',
};

/** One host's series, cut where their clock goes back. Exports that overlap and agree are one run. */
function runsOf(all: Series[]): Series[][] {
  const cuts = all.map(({ times }) => restartsIn(Float64Array.from(times)));
  if (cuts.every((starts, at) => starts.length === 1 || repeatsItself(all[at]))) return [all];
  const runs: Series[][] = [];
  for (const [at, { name, times, values }] of all.entries()) {
    for (const [run, start] of cuts[at].entries()) {
      const end = cuts[at][run + 1];
      runs[run] ??= [];
      runs[run].push({ name, times: times.slice(start, end), values: values.slice(start, end) });
    }
  }
  return runs;
}

function repeatsItself({ times, values }: Series): boolean {
  const last = new Map(times.map((time, row) => [time, values[row]]));
  return last.size < times.length && times.every((time, row) => Object.is(last.get(time), values[row]));
}

/** Two stretches must each have this many rows within the other's time to be separate runs, and not stray rows. */
const OVERLAPPING_ROWS = 5;

/** The rows at which a run of the clock starts. Shuffled rows also go back, but often, and never ascend for long. */
export function restartsIn(t: Float64Array): number[] {
  const descents = [0];
  for (let row = 1; row < t.length; row++) if (t[row] < t[row - 1]) descents.push(row);
  const overlaps = (run: Float64Array, other: Float64Array): boolean =>
    run.length >= 2 * OVERLAPPING_ROWS &&
    run.filter((time) => time >= other[0] && time <= other[other.length - 1]).length >= OVERLAPPING_ROWS;
  return descents.filter((start, index) => {
    if (index === 0) return true;
    const [before, after] = [t.subarray(descents[index - 1], start), t.subarray(start, descents[index + 1])];
    const isSetBack = descents.length <= t.length / 5 && before.includes(after[0]) && before.at(-1) !== before.at(-2);
    return isSetBack || (overlaps(before, after) && overlaps(after, before));
  });
}

export function checkReadings(count: number, source: string, seriesCount = 1): void {
  if (count <= LIMITS.traceReadings && seriesCount <= LIMITS.columns) return;
  const limit =
    seriesCount > LIMITS.columns ? `${LIMITS.columns} series` : `${formatNumber(LIMITS.traceReadings)} readings`;
  throw new InputError(`${source} has more than ${limit}, which is the limit. Export fewer rows or columns.`);
}

/** The median step between ascending times; NaN for fewer than two. */
export function usualStep(t: Float64Array): number {
  return median(t.subarray(1).map((time, row) => time - t[row]));
}

/**
 * Series that are read at the same rate but not at the same instant would leave nearly every cell blank if each time
 * were a row. So the fullest series sets the times, and the others add one only where it has none within a step.
 */
function commonTimes(all: readonly Series[]): Float64Array {
  const fullest = all.reduce((best, series) => (series.times.length > best.times.length ? series : best));
  const base = distinct(fullest.times, 0);
  const reach = 0.75 * (usualStep(base) || 0);
  const extra = all.flatMap(({ times }) => {
    const nearest = nearestIn(base);
    return times.filter((time) => Math.abs(base[nearest(time)] - time) > reach);
  });
  return extra.length === 0 ? base : Float64Array.from([...base, ...distinct(extra, reach)]).sort();
}

/** Ascending, and each more than `reach` after the one before. */
function distinct(times: readonly number[], reach: number): Float64Array {
  let last = Number.NEGATIVE_INFINITY;
  return Float64Array.from(times)
    .sort()
    .filter((time) => {
      if (time - last <= reach) return false;
      last = time;
      return true;
    });
}

function valuesAt(t: Float64Array, series: Series, tally: { displaced: number; moved: number }): Float64Array {
  const values = new Float64Array(t.length).fill(Number.NaN);
  const nearest = nearestIn(t);
  series.values.forEach((value, index) => {
    if (Number.isNaN(value)) return;
    const row = nearest(series.times[index]);
    if (!Number.isNaN(values[row]) && values[row] !== value) tally.displaced++;
    if (t[row] !== series.times[index]) tally.moved++;
    values[row] = value;
  });
  return values;
}

/** Finds the row nearest to a time: at once when it is the row after the last one found, and else by bisection. */
function nearestIn(t: Float64Array): (time: number) => number {
  let row = -1;
  return (time) => {
    row = t[row + 1] === time ? row + 1 : countWhile(t.length - 1, (at) => time - t[at] > t[at + 1] - time);
    return row;
  };
}
