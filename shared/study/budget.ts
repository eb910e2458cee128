import { sum } from '../numerics/statistics';
import { evaluateNumber, parseExpression } from '../space/expression';
import type { Sample } from './sample';
import type { Budget } from './study';

const SECONDS_PER_HOUR = 3600;
/**
 * A study with a goal deploys this many configurations before a model chooses any, or fewer where few dimensions are
 * free. Later ones may crowd together, or avoid failures. `npm run bench:tuning` checks it.
 */
export const MOST_STARTS = 6;

/** What one deployment takes from `budget.cost`: its hourly cost times the time it was deployed. */
export function spendOf(cost: string | undefined, sample: Pick<Sample, 'configuration' | 'deployedSeconds'>): number {
  if (cost === undefined || !sample.deployedSeconds) return 0;
  const hourly = evaluateNumber(parseExpression(cost), sample.configuration);
  return Number.isFinite(hourly) ? (Math.max(0, hourly) * sample.deployedSeconds) / SECONDS_PER_HOUR : 0;
}

/** The samples that count against the budget: all but the reused ones, whatever their status. */
export function paidSamples(samples: readonly Sample[]): Sample[] {
  return samples.filter(({ purpose }) => purpose !== 'reuse');
}

/** The cap on time or on cost that has been reached, after which no further deployment starts. */
export function reachedCap(
  { timeMs, cost }: Budget,
  spent: { timeMs: number; cost: number },
): 'time' | 'cost' | undefined {
  if (timeMs !== undefined && spent.timeMs >= timeMs) return 'time';
  return cost !== undefined && spent.cost >= cost ? 'cost' : undefined;
}

export function totalSpend(cost: string | undefined, samples: readonly Sample[]): number {
  return sum(paidSamples(samples).map((sample) => spendOf(cost, sample)));
}
