import { InputError } from '../../errors';
import { LIMITS } from '../../limits';
import { median } from '../../numerics/statistics';
import type { Trace } from '../../study/trace';
import type { Warning } from '../../study/warnings';
import { counted, formatNumber } from '../../text/quantities';
import type { TraceFile } from './format';

interface Series {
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

  /** With the reader's own warnings, and one for any readings that others at the same time displaced. */
  toFile(warnings: readonly Warning[] = []): TraceFile {
    let readings = 0;
    let displaced = 0;
    const traces = [...this.hosts].map(([host, named]): Trace => {
      const t = commonTimes([...named.values()]);
      readings += t.length * named.size;
      checkReadings(readings, this.source);
      const columns = [...named].map(([name, series]) => {
        const joined = valuesAt(t, series);
        displaced += joined.displaced;
        return { name, values: joined.values };
      });
      return { name: host, t, columns };
    });
    if (displaced === 0) return { traces, warnings };
    const message = `Left out ${counted(displaced, 'reading')} for a later one of the same series at the same time.`;
    return { traces, warnings: [...warnings, { kind: 'shared-times', message }] };
  }

  private start(host: string, name: string): Series {
    if (++this.seriesCount > LIMITS.columns) {
      throw new InputError(`${this.source} has more than ${LIMITS.columns} series, which is the limit. Export fewer.`);
    }
    const series = { times: [], values: [] };
    this.hosts.set(host, (this.hosts.get(host) ?? new Map<string, Series>()).set(name, series));
    return series;
  }
}

export function checkReadings(count: number, source: string): void {
  if (count <= LIMITS.traceReadings) return;
  const limit = formatNumber(LIMITS.traceReadings);
  throw new InputError(`${source} has more than ${limit} readings, which is the limit. Export fewer rows or columns.`);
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

function valuesAt(t: Float64Array, series: Series): { values: Float64Array; displaced: number } {
  const values = new Float64Array(t.length).fill(Number.NaN);
  const nearest = nearestIn(t);
  let displaced = 0;
  series.values.forEach((value, index) => {
    if (Number.isNaN(value)) return;
    const row = nearest(series.times[index]);
    if (!Number.isNaN(values[row]) && values[row] !== value) displaced++;
    values[row] = value;
  });
  return { values, displaced };
}

/** Finds the row nearest to a time: at once when it is the row after the last one found, and else by bisection. */
function nearestIn(t: Float64Array): (time: number) => number {
  let row = -1;
  return (time) => {
    if (t[row + 1] === time) return ++row;
    let low = 0;
    for (let high = t.length - 1; low < high; ) {
      const middle = (low + high) >>> 1;
      if (time - t[middle] <= t[middle + 1] - time) high = middle;
      else low = middle + 1;
    }
    row = low;
    return row;
  };
}
