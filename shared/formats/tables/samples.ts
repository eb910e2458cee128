import { median } from '../../numerics/statistics';
import type { Measurement } from '../../study/sample';
import { parseFailureCell } from '../samples-csv';
import type { Outcome } from './layout';

export interface MetricValues {
  readonly name: string;
  readonly values: readonly (number | undefined)[];
  readonly repeats?: readonly (readonly number[])[];
}

/** What the rows of one configuration measured together. It failed only if none of them is `ok`. */
export function measurementOf(
  rows: readonly number[],
  metrics: readonly MetricValues[],
  outcomes: readonly Outcome[] | undefined,
): Measurement {
  const measured = rows.filter((row) => isOk(outcomes, row));
  if (outcomes && measured.length === 0) {
    const { failure, ...outcome } = outcomes[rows[rows.length - 1]];
    return { ...outcome, metrics: {}, repeats: {}, failure: failure ? parseFailureCell(failure) : undefined };
  }
  const repeats = metrics.map((metric) => [metric.name, measured.flatMap((row) => runsAt(metric, row))] as const);
  return {
    status: 'ok',
    metrics: Object.fromEntries(repeats.map(([name, runs]) => [name, median(runs)])),
    repeats: Object.fromEntries(repeats),
    deployedSeconds: outcomes?.[measured[0]].deployedSeconds,
  };
}

export function isOk(outcomes: readonly Outcome[] | undefined, row: number): boolean {
  return !outcomes || outcomes[row].status === 'ok';
}

/** The kept repeats, unless someone has since changed the value that they gave. */
function runsAt({ values, repeats }: MetricValues, row: number): readonly number[] {
  const value = values[row] ?? Number.NaN;
  const kept = repeats?.[row] ?? [];
  return Math.abs(median(kept) - value) <= 1e-9 * Math.abs(value) ? kept : [value];
}
