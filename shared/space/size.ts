import { extent, sum } from '../numerics/statistics';
import { countWhile } from '../numerics/vectors';
import { counted, formatNumber } from '../text/quantities';

export interface Size {
  readonly count: number;
  /** False when `count` is a seeded estimate. */
  readonly isExact: boolean;
  /** What is proved, given only when the estimate cannot be trusted to 20%. `most` is absent when no number holds it. */
  readonly bounds?: {
    readonly least: number;
    readonly most?: number;
    /** A dimension is continuous, so the numbers count only the values that Sonde itself would choose. */
    readonly isContinuous?: true;
  };
}

/** "12 configurations", "about 3,000 configurations" or "at least 800 and at most 1,000,000 configurations". */
export function describeSize({ count, isExact, bounds }: Size): string {
  if (!bounds) return `${isExact ? '' : 'about '}${counted(count, 'configuration')}`;
  if (bounds.isContinuous) return 'infinitely many configurations';
  if (bounds.most === undefined) return `at least ${counted(bounds.least, 'configuration')}`;
  return `at least ${formatNumber(bounds.least)} and at most ${counted(bounds.most, 'configuration')}`;
}

/** Whether the space is known to have no more than `count` configurations. */
export function isAtMost({ count: size, isExact, bounds }: Size, count: number): boolean {
  return (isExact ? size : (bounds?.most ?? Infinity)) <= count;
}

/**
 * An estimate is trusted up to this standard error. Being 20% off is then five of them, which allows for a long tail.
 */
export const MOST_ERROR = 0.04;

export interface CountEstimate {
  readonly count: number;
  /** The standard error, as a fraction of the count. */
  readonly error: number;
}

/** Each weight as a fraction of the largest. Weights are kept as logarithms, since a space may have over 1e308 points. */
export function sharesOf(logWeights: readonly number[]): number[] {
  const largest = extent(logWeights)[1];
  return logWeights.map((logWeight) => Math.exp(logWeight - largest));
}

/** `hits` is how many of the weights are above zero. */
export function meanOf(logWeights: readonly number[]): CountEstimate & { readonly hits: number } {
  const hits = logWeights.filter(Number.isFinite);
  if (hits.length === 0) return { count: 0, error: 1, hits: 0 };
  const weights = sharesOf(hits);
  const total = sum(weights);
  const variance = sum(weights.map((weight) => (weight / total) ** 2)) - 1 / logWeights.length;
  const count = Math.exp(extent(hits)[1]) * (total / logWeights.length);
  return { count, error: Math.sqrt(Math.max(0, variance)), hits: hits.length };
}

export function runningTotals(values: readonly number[]): number[] {
  const totals = [...values];
  for (let index = 1; index < totals.length; index++) totals[index] += totals[index - 1];
  return totals;
}

/** The first index whose running total is above `value`. */
export function indexHolding(ends: readonly number[], value: number): number {
  return countWhile(ends.length - 1, (index) => ends[index] <= value);
}
