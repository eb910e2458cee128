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
