type Numbers = readonly number[] | Float64Array | Float32Array;

export function sum(values: Numbers): number {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += values[index];
  return total;
}

export function mean(values: Numbers): number {
  return sum(values) / values.length;
}

/** The population variance: divided by n. */
export function variance(values: Numbers): number {
  const centre = mean(values);
  let squares = 0;
  for (let index = 0; index < values.length; index++) squares += (values[index] - centre) ** 2;
  return squares / values.length;
}

/** The variance of what the values were drawn from: divided by n - 1. */
export function unbiasedVariance(values: Numbers): number {
  return (variance(values) * values.length) / (values.length - 1);
}

export function deviation(values: Numbers): number {
  return Math.sqrt(variance(values));
}

/** Interpolates linearly between the two nearest ranks (Hyndman and Fan's type 7). */
export function quantile(values: Numbers, fraction: number): number {
  const sorted = Float64Array.from(values).sort();
  const rank = (sorted.length - 1) * fraction;
  const below = sorted[Math.floor(rank)];
  return below + (sorted[Math.ceil(rank)] - below) * (rank - Math.floor(rank));
}

export function median(values: Numbers): number {
  return quantile(values, 0.5);
}

export function geometricMean(values: Numbers): number {
  return Math.exp(mean(Float64Array.from(values, Math.log)));
}

/** The smallest and the largest. Unlike `Math.min(...values)`, it takes any length. */
export function extent(values: Numbers): [number, number] {
  let low = Number.POSITIVE_INFINITY;
  let high = Number.NEGATIVE_INFINITY;
  for (let index = 0; index < values.length; index++) {
    if (values[index] < low) low = values[index];
    if (values[index] > high) high = values[index];
  }
  return [low, high];
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}

/** Nine tenths of a normal distribution lie within this many deviations of its mean. */
export const Z_90 = 1.6448536269514722;

/** The chance that a standard normal is below `z`, to within 1e-7 (Abramowitz and Stegun, 26.2.17). */
export function normalCdf(z: number): number {
  const t = 1 / (1 + 0.2316419 * Math.abs(z));
  const series = t * (0.31938153 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
  const tail = (Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI)) * series;
  return z < 0 ? tail : 1 - tail;
}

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
