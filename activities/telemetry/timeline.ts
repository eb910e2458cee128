import type { TelemetrySettings } from '../../shared/study/study';
import type { Reading } from './readings';

const FIRST_INTERVAL_MS = 100;
/** Starting the user's command costs far more than reading counters. */
const FIRST_INTERVAL_WITH_COMMAND_MS = 500;
const MOST_ROWS = 2000;
const MOST_ROWS_AT_GIVEN_INTERVAL = 50_000;

/** The share of the time that reading may take, once there are rows enough to halve. */
const MOST_COST = 0.01;
const FEWEST_ROWS_TO_HALVE = 40;
/** A reading that is slow even for this interval is waiting on a network, which costs the workload nothing. */
const LONGEST_INTERVAL_FOR_COST_MS = 3200;
const COSTS_KEPT = 10;

/**
 * Readings at an even interval, which starts fine. When they grow too many or cost too much, every other one is
 * dropped and the interval doubles. Totals lose nothing by that: their rates become means over the longer interval.
 */
export class Timeline {
  readings: Reading[] = [];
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

  add(reading: Reading, costMs: number): void {
    this.recentCostsMs = [...this.recentCostsMs, costMs].slice(-COSTS_KEPT);
    const rows = this.readings.push(reading) - 1;
    if (rows % 2 === 1 || !this.isTooFine(rows)) return;
    this.readings = this.readings.filter((_, index) => index % 2 === 0);
    this.intervalMs *= 2;
  }

  private isTooFine(rows: number): boolean {
    if (this.isIntervalGiven) return rows >= MOST_ROWS_AT_GIVEN_INTERVAL;
    // The least, since a reading that had to wait for a processor took none from the workload meanwhile.
    const isCostly = this.crowding * Math.min(...this.recentCostsMs) > MOST_COST * this.intervalMs;
    const canSpare = rows >= FEWEST_ROWS_TO_HALVE && this.intervalMs < LONGEST_INTERVAL_FOR_COST_MS;
    return rows >= MOST_ROWS || (isCostly && canSpare);
  }
}
