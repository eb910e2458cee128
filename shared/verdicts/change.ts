import { clamp, mean, median, unbiasedVariance, variance } from '../numerics/statistics';
import { studentLimit } from '../numerics/student';
import type { Change } from '../study/comparison';

/** A gap counts in full up to 1.5 standard deviations from the centre, which is 2.2 median absolute deviations. */
const FULL_WEIGHT_MADS = 2.2;
const HUBER_STEPS = 10;

/** One metric, measured in two deployments that ran next to each other in time. */
export interface PairedValues {
  readonly before: number;
  readonly after: number;
}

/** The typical gap between after and before, with its standard error and that error's degrees of freedom. */
export interface Gap {
  readonly centre: number;
  readonly error: number;
  readonly freedom: number;
  /**
   * `log`: of ratios. `relative`: of differences over the size of "before", since some value is zero or negative.
   * `absolute`: of plain differences, since "before" is always zero.
   */
  readonly scale: 'log' | 'relative' | 'absolute';
}

/** Undefined for fewer than two pairs, which say nothing about the noise. */
export function gapOfPairs(pairs: readonly PairedValues[]): Gap | undefined {
  const { scale, gaps } = gapsOf(pairs);
  return typicalGap(gaps, scale);
}

/** Each pair's gap, on the scale that suits them all. */
export function gapsOf(pairs: readonly PairedValues[]): { scale: Gap['scale']; gaps: number[] } {
  if (pairs.every(({ before, after }) => before > 0 && after > 0)) {
    return { scale: 'log', gaps: pairs.map(({ before, after }) => Math.log(after / before)) };
  }
  const size = mean(pairs.map(({ before }) => Math.abs(before)));
  const gaps = pairs.map(({ before, after }) => (after - before) / (size || 1));
  return { scale: size > 0 ? 'relative' : 'absolute', gaps };
}

/**
 * Huber's estimate of the centre, with the winsorised error of Dixon and Tukey, so that a few wild timings neither
 * make a change nor hide one. Noise may be correlated in time as long as each pair ran in random order, since the
 * signs of the gaps are then independent. Undefined for fewer than two gaps.
 */
export function typicalGap(gaps: readonly number[], scale: Gap['scale'] = 'log'): Gap | undefined {
  if (gaps.length < 2) return undefined;
  let centre = median(gaps);
  const reach = reachOf(gaps.map((gap) => Math.abs(gap - centre)));
  const winsorised = (): number[] => gaps.map((gap) => clamp(gap, centre - reach, centre + reach));
  for (let step = 0; step < HUBER_STEPS; step++) centre = mean(winsorised());
  const inside = Math.max(2, winsorised().filter((gap, index) => gap === gaps[index]).length);
  const error = Math.sqrt((variance(winsorised()) * gaps.length) / (inside * (inside - 1)));
  return { centre, error, freedom: inside - 1, scale };
}

/** The plain mean, for gaps of different configurations: among those, one that stands apart is a finding. */
export function averageGap(gaps: readonly number[], scale: Gap['scale']): Gap | undefined {
  if (gaps.length < 2) return undefined;
  const error = Math.sqrt(unbiasedVariance(gaps) / gaps.length);
  return { centre: mean(gaps), error, freedom: gaps.length - 1, scale };
}

/**
 * How far from the centre a gap counts in full. Where timings fall into two clusters, or are rounded, most of a few
 * gaps can agree by chance. So under a quarter are ever taken for wild, and none when most are equal.
 */
function reachOf(distances: readonly number[]): number {
  const mostWild = Math.floor((distances.length - 2) / 4);
  const usual = median(distances);
  if (mostWild === 0 || usual === 0) return Number.POSITIVE_INFINITY;
  return Math.max(FULL_WEIGHT_MADS * usual, distances.toSorted((left, right) => right - left)[mostWild]);
}

/** The change, with the interval that holds the truth in the share `confidence` of studies. */
export function changeOf({ centre, error, freedom, scale }: Gap, confidence = 0.9): Change {
  const margin = studentLimit(confidence, freedom) * error;
  const [low, change, high] = [centre - margin, centre, centre + margin].map((gap) =>
    scale === 'log' ? Math.min(Math.expm1(gap), Number.MAX_VALUE) : gap,
  );
  return { change, low, high, ...(scale === 'absolute' && { isAbsolute: true }) };
}
