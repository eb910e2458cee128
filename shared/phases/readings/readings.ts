import { median } from '../../numerics/statistics';
import type { Column, Trace } from '../../study/trace';
import { runsOfLengths, type Span } from '../base/series';
import { timingOf } from './timing';

/** Traces end to end, under the union of their columns. NaN is the only mark of a missing reading. */
export interface Readings {
  readonly columns: readonly Column[];
  /** The rows of each trace. */
  readonly traces: readonly (Span & { readonly name: string })[];
  readonly runs: readonly Span[];
  readonly rowSeconds: Float64Array;
  readonly stepSeconds: number;
  /** A column that a trace lacks altogether is not counted. */
  readonly missingReadings: number;
  readonly gaps: number;
}

const NOT_AVAILABLE = -1;
/** The square of anything larger could overflow a sum. */
const LARGEST_READING = 1e100;

export function readingsOf(traces: readonly Trace[]): Readings {
  const spans = runsOfLengths(traces.map(({ t }) => t.length));
  const rowCount = spans.at(-1)?.to ?? 0;
  const timings = traces.map(({ t }) => timingOf(t));
  const rowSeconds = new Float64Array(rowCount);
  const columns = new Map<string, Column>();
  let missingReadings = 0;
  for (const [index, { from, to }] of spans.entries()) {
    rowSeconds.set(timings[index].rowSeconds, from);
    for (const column of traces[index].columns) {
      const joined = columns.get(column.name) ?? { ...column, values: new Float64Array(rowCount).fill(Number.NaN) };
      columns.set(column.name, joined);
      missingReadings += to - from - copyAvailable(column.values, joined.values.subarray(from, to));
    }
  }
  const runs = timings.flatMap((timing, index) =>
    timing.runs.map(({ from, to }) => ({ from: spans[index].from + from, to: spans[index].from + to })),
  );
  return {
    columns: [...columns.values()],
    traces: spans.map((span, index) => ({ ...span, name: traces[index].name })),
    runs,
    rowSeconds,
    stepSeconds: median(timings.map(({ stepSeconds }) => stepSeconds)),
    missingReadings,
    gaps: runs.length - spans.filter(({ from, to }) => to > from).length,
  };
}

/** Copies the readings that are available, and returns their number. */
function copyAvailable(from: Float64Array, to: Float64Array): number {
  const isSigned = from.some((value) => value < 0 && value !== NOT_AVAILABLE && value >= -LARGEST_READING);
  let copied = 0;
  for (let row = 0; row < to.length; row++) {
    if (!(Math.abs(from[row]) <= LARGEST_READING) || (from[row] === NOT_AVAILABLE && !isSigned)) continue;
    to[row] = from[row];
    copied++;
  }
  return copied;
}

/** The readings that are not missing. */
export function present(values: Float64Array): Float64Array {
  const kept = new Float64Array(values.length);
  let count = 0;
  for (let row = 0; row < values.length; row++) if (!Number.isNaN(values[row])) kept[count++] = values[row];
  return kept.subarray(0, count);
}

export function valuesOf({ columns }: Readings, name: string): Float64Array | undefined {
  return columns.find((column) => column.name === name)?.values;
}

export interface UsageThresholds {
  /** A smaller difference is noise, however quiet the rest of the column is. */
  readonly noticeable: number;
  /** From here up, the resource is in real use, even if it is so all the time. */
  readonly busy: number;
}

/** The keys are the units with which the names of Sonde's own telemetry columns end. */
const THRESHOLDS_BY_UNIT: Readonly<Record<string, UsageThresholds>> = {
  _cores: { noticeable: 0.1, busy: 0.5 },
  _mb_s: { noticeable: 1, busy: 50 },
  _share: { noticeable: 0.1, busy: 0.5 },
  _threads: { noticeable: 0.1, busy: 0.5 },
  _mb: { noticeable: 16, busy: Number.POSITIVE_INFINITY },
};

export function thresholdsOf({ name, resource }: Pick<Column, 'name' | 'resource'>): UsageThresholds {
  const known = Object.entries(THRESHOLDS_BY_UNIT).find(([ending]) => resource && name.endsWith(ending));
  // Nearly every other tool gives CPU use in percent.
  return known?.[1] ?? { noticeable: 0, busy: resource === 'cpu' ? 50 : Number.POSITIVE_INFINITY };
}
