import type { Column, Trace } from '../../shared/study/trace';
import type { Counter } from '../hosts/host';

export interface Reading {
  /** Since the recording began. */
  readonly seconds: number;
  /** Empty when the host could not be read. */
  readonly counters: readonly Counter[];
  /** What `telemetry.run` printed. It arrives after the rest. */
  printed?: ReadonlyMap<string, number>;
}

/** A row for each reading but the first, covering the time since the one before. */
export function traceOf(name: string, readings: readonly Reading[]): Trace {
  const rows = readings.slice(1);
  const counters = new Map(readings.flatMap((reading) => reading.counters.map((each) => [each.name, each] as const)));
  const printedNames = new Set(rows.flatMap(({ printed }) => [...(printed?.keys() ?? [])]));
  const printedColumn = (column: string): Column => ({
    name: column,
    values: Float64Array.from(rows, ({ printed }) => printed?.get(column) ?? Number.NaN),
  });
  return {
    name,
    t: Float64Array.from(rows, ({ seconds }) => seconds),
    columns: [
      ...[...counters.values()].map((counter) => counterColumn(counter, readings)),
      ...[...printedNames].map(printedColumn),
    ],
  };
}

function counterColumn({ name, resource, kind, isMachineWide }: Counter, readings: readonly Reading[]): Column {
  const values = readings.map(({ counters }) => counters.find((each) => each.name === name)?.value ?? Number.NaN);
  const perRow = kind === 'total' ? ratesOf(values, readings) : values;
  return { name, resource, isMachineWide, values: Float64Array.from(perRow.slice(1)) };
}

/** Each since the last total that could be read. A total that falls was reset, so its rate is unknown. */
function ratesOf(totals: readonly number[], readings: readonly Reading[]): number[] {
  let last = 0;
  return totals.map((total, index) => {
    const rate = (total - totals[last]) / (readings[index].seconds - readings[last].seconds);
    if (!Number.isNaN(total)) last = index;
    return rate >= 0 && Number.isFinite(rate) ? rate : Number.NaN;
  });
}
