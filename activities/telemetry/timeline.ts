import type { TelemetrySettings } from '../../shared/study/study';
import type { Column, Trace } from '../../shared/study/trace';
import type { Counter } from '../hosts/host';

const FIRST_INTERVAL_MS = 125;
/** Starting the user's command costs far more than reading counters. */
const FIRST_INTERVAL_WITH_COMMAND_MS = 500;
const MOST_ROWS = 2000;
const MOST_ROWS_AT_GIVEN_INTERVAL = 50_000;

/** The share of the time that reading may take, once there are rows enough to halve. */
const MOST_COST = 0.01;
const FEWEST_ROWS_TO_HALVE = 40;
/** A reading that is slow even for this interval is waiting on a network, which costs the workload nothing. */
const LONGEST_INTERVAL_FOR_COST_MS = 4000;
const COSTS_KEPT = 10;

/**
 * Readings at an even interval, which starts fine. When they grow too many or cost too much, every other one is
 * dropped and the interval doubles. Totals lose nothing by that: their rates become means over the longer interval.
 */
export class Timeline {
  readings: HostReading[] = [];
  intervalMs: number;
  private readonly isIntervalGiven: boolean;
  private recentCostsMs: number[] = [];

  /** `crowding` is how many times less often to read, since other recordings use the same processors. */
  constructor(
    { intervalMs, run }: TelemetrySettings,
    private readonly crowding = 1,
  ) {
    this.isIntervalGiven = intervalMs !== undefined;
    this.intervalMs = intervalMs ?? crowding * (run ? FIRST_INTERVAL_WITH_COMMAND_MS : FIRST_INTERVAL_MS);
  }

  add(reading: HostReading, costMs: number): void {
    this.recentCostsMs = [...this.recentCostsMs, costMs].slice(-COSTS_KEPT);
    const rows = this.readings.push(reading) - 1;
    if (rows % 2 === 1 || !this.isTooFine(rows)) return;
    this.readings = this.readings.filter((_, index) => index % 2 === 0);
    this.intervalMs *= 2;
  }

  private isTooFine(rows: number): boolean {
    if (this.isIntervalGiven) return rows >= MOST_ROWS_AT_GIVEN_INTERVAL;
    // The cheapest recent reading counts, since one that waited for a processor took none from the workload meanwhile.
    const isCostly = this.crowding * Math.min(...this.recentCostsMs) > MOST_COST * this.intervalMs;
    const canSpare = rows >= FEWEST_ROWS_TO_HALVE && this.intervalMs < LONGEST_INTERVAL_FOR_COST_MS;
    return rows >= MOST_ROWS || (isCostly && canSpare);
  }
}

export interface HostReading {
  /** Since the recording began. */
  readonly seconds: number;
  /** Empty when the host could not be read. */
  readonly counters: readonly Counter[];
  /** What `telemetry.run` printed. It arrives after the rest. */
  printed?: ReadonlyMap<string, number>;
}

/** A row for each reading but the first, covering the time since the one before. */
export function traceOf(name: string, readings: readonly HostReading[]): Trace {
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

function counterColumn({ name, resource, kind, isMachineWide }: Counter, readings: readonly HostReading[]): Column {
  const values = readings.map(({ counters }) => counters.find((each) => each.name === name)?.value ?? Number.NaN);
  const perRow = kind === 'total' ? ratesOf(values, readings) : values;
  return { name, resource, isMachineWide, values: Float64Array.from(perRow.slice(1)) };
}

/** Each since the last total that could be read. A total that falls was reset, so its rate is unknown. */
function ratesOf(totals: readonly number[], readings: readonly HostReading[]): number[] {
  let last = 0;
  return totals.map((total, index) => {
    const rate = (total - totals[last]) / (readings[index].seconds - readings[last].seconds);
    if (!Number.isNaN(total)) last = index;
    return rate >= 0 && Number.isFinite(rate) ? rate : Number.NaN;
  });
}
