import { studentLimit } from '../numerics/student';
import type { Change, Verdict } from '../study/comparison';
import type { Metric } from '../study/study';
import { changeOf, type Gap } from './change';

/** A 90% interval leaves out zero in one study of ten in which nothing changed, so a verdict rests on a wider one. */
export const FALSE_ALARM_RATE = 0.025;
/** Two pairs of a rounded metric too often agree by chance, which looks like no noise at all. */
const LEAST_FREEDOM = 2;
/** Four fifths of a normal distribution lie below this many deviations. */
export const Z_80 = 0.8416;

/**
 * `same` when the whole interval is within the tolerance. `worse` or `better` when the interval leaves out zero and
 * the change is beyond the tolerance.
 */
export function verdictOf(interval: Change, better: Metric['better'], tolerance: number): Verdict {
  const { change, low, high, isAbsolute } = interval;
  // No fraction of zero is more than zero.
  const limit = isAbsolute ? 0 : tolerance;
  if (low >= -limit && high <= limit) return 'same';
  if (Math.abs(change) <= limit || (low <= 0 && high >= 0)) return 'inconclusive';
  return change > 0 === (better === 'lower') ? 'worse' : 'better';
}

/**
 * The verdict of one look at the pairs. If nothing changed, it is `worse` or `better` with at most the chance
 * `falseAlarmRate`, which a caller that looks several times, or at several metrics, must share out among them.
 */
export function judge(
  gap: Gap | undefined,
  better: Metric['better'],
  tolerance: number,
  falseAlarmRate = FALSE_ALARM_RATE,
): Verdict {
  if (!gap || gap.freedom < LEAST_FREEDOM) return 'inconclusive';
  if (verdictOf(changeOf(gap), better, tolerance) === 'same') return 'same';
  return verdictOf(changeOf(gap, 1 - falseAlarmRate), better, tolerance);
}

/** The size of the smallest change for the worse that `judge` would catch four times in five, at this noise. */
export function detectableChange(
  { error, freedom, scale }: Gap,
  better: Metric['better'],
  tolerance: number,
  falseAlarmRate: number,
): number {
  const beyondNoise = sizeOfHarm((studentLimit(1 - falseAlarmRate, freedom) + Z_80) * error, scale, better);
  return Math.max(beyondNoise, (scale === 'absolute' ? 0 : tolerance) + sizeOfHarm(Z_80 * error, scale, better));
}

/** The size of the change that a gap of this size makes, in the direction that is worse. */
export function sizeOfHarm(gap: number, scale: Gap['scale'], better: Metric['better']): number {
  if (scale !== 'log') return gap;
  return better === 'lower' ? Math.min(Math.expm1(gap), Number.MAX_VALUE) : -Math.expm1(-gap);
}

/** The interval reaches beyond the tolerance on the side that is worse. */
export function mayBeWorse({ low, high, isAbsolute }: Change, better: Metric['better'], tolerance: number): boolean {
  return (better === 'lower' ? high : -low) > (isAbsolute ? 0 : tolerance);
}
