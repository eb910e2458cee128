/**
 * Every number from `min` to `max`. Samplers and searches count in levels, so it is cut into `count` narrow cells, by
 * ratio if `isLog`. Any number belongs to the cell that it lies in, and the roundest number of a cell stands for it.
 */
export interface ContinuousRange {
  readonly min: number;
  readonly max: number;
  readonly count: number;
  readonly isLog?: boolean;
  /** Numbers that the study names, such as its baseline's. Each stands for its cell, so that it is deployed as written. */
  readonly named?: readonly number[];
}

/** More than the largest budget, and few enough that a value has about five digits. */
export const CONTINUOUS_LEVELS = 100_001;

/** The number must lie in the range. */
export function cellOfNumber({ min, max, count, isLog }: ContinuousRange, value: number): number {
  const fraction = isLog ? Math.log(value / min) / Math.log(max / min) : (value - min) / (max - min);
  return Math.round(fraction * (count - 1));
}

export function numberOfCell(range: ContinuousRange, level: number): number {
  const { min, max, count, isLog, named } = range;
  if (level <= 0) return min;
  if (level >= count - 1) return max;
  const chosen = named?.find((value) => cellOfNumber(range, value) === level);
  if (chosen !== undefined) return chosen;
  const stride = (isLog ? Math.log(max / min) : max - min) / (count - 1);
  const centre = isLog ? min * Math.exp(level * stride) : min + level * stride;
  const coarsest = Math.floor(Math.log10(isLog ? centre * stride : stride)) + 1;
  // A cell holds at most one multiple of the coarsest power of ten, and always one of a hundredth of that.
  for (let power = coarsest; power > coarsest - 2; power--) {
    const rounded = roundTo(centre, power);
    if (cellOfNumber(range, rounded) === level) return rounded;
  }
  return roundTo(centre, coarsest - 2);
}

/** Only whole powers of ten are exact, so it divides by one where it would multiply by a tenth. Adding 0 removes -0. */
function roundTo(value: number, power: number): number {
  const scale = 10 ** Math.abs(power);
  return (power < 0 ? Math.round(value * scale) / scale : Math.round(value / scale) * scale) + 0;
}
