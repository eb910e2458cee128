import { clamp, deviation, mean } from './statistics';

/** Pearson's, and 0 when either side is constant. */
export function correlation(left: readonly number[], right: readonly number[]): number {
  if ([left, right].some((values) => values.every((value) => value === values[0]))) return 0;
  const [leftMean, rightMean] = [mean(left), mean(right)];
  const covariance = mean(left.map((value, row) => (value - leftMean) * (right[row] - rightMean)));
  return covariance / (deviation(left) * deviation(right));
}

/** Equal values share their mean rank. */
export function ranksOf(values: readonly number[]): number[] {
  const sorted = values.toSorted((left, right) => left - right);
  const ranks = sorted.map((value, rank) => [value, rank] as const);
  const [first, last] = [new Map(ranks.toReversed()), new Map(ranks)];
  return values.map((value) => ((first.get(value) as number) + (last.get(value) as number)) / 2);
}

/** How many standard errors a correlation among `count` pairs lies from none. */
export function fisherZ(coefficient: number, count: number): number {
  return Math.atanh(clamp(coefficient, -0.9999, 0.9999)) * Math.sqrt(Math.max(0, count - 3));
}
