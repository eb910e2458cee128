import { clamp, deviation, extent, mean } from '../../numerics/statistics';
import type { Scale } from '../../space/encoding';

/** How a metric's values become the standardised targets that regressors learn, and back. */
export interface Target {
  readonly scale: Scale;
  /** These four are on that scale. Predictions are held between `floor` and `ceiling`. */
  readonly centre: number;
  readonly spread: number;
  readonly floor: number;
  readonly ceiling: number;
}

/** How far a prediction may lie beyond the measured values: in log units, or in their ranges. */
const REACH = 1.5;
/** Equal values show no spread. This stands in for it, as a fraction of the value, and shrinks as they repeat. */
const ASSUMED_SPREAD = 0.5;

/** Takes logarithms only when they are `preferred` and every value is positive. */
export function targetFor(values: readonly number[], preferred: Scale): Target {
  const scale = preferred === 'log' ? scaleFor(values) : 'linear';
  const scaled = scale === 'log' ? values.map(Math.log) : values;
  const [low, high] = extent(scaled);
  if (low === high) {
    const unit = scale === 'log' ? 1 : Math.abs(low) || 1;
    return { scale, centre: low, spread: (ASSUMED_SPREAD * unit) / values.length ** 2, floor: low, ceiling: low };
  }
  const reach = scale === 'log' ? REACH : REACH * (high - low);
  const floor = scale === 'linear' && low >= 0 ? Math.max(0, low - reach) : low - reach;
  // Divided first, since the square of a large value overflows.
  const spread = (high - low) * deviation(scaled.map((value) => value / (high - low)));
  return { scale, centre: mean(scaled), spread, floor, ceiling: high + reach };
}

export function standardise({ scale, centre, spread }: Target, value: number): number {
  return ((scale === 'log' ? Math.log(value) : value) - centre) / spread;
}

/** From a regressor's output to the target's scale. */
export function rescale({ centre, spread, floor, ceiling }: Target, standardised: number): number {
  return clamp(centre + spread * standardised, floor, ceiling);
}

/** From a regressor's output to the metric's own units. */
export function restore(target: Target, standardised: number): number {
  return fromScale(target.scale, rescale(target, standardised));
}

export function scaleFor(values: readonly number[]): Scale {
  return values.every((value) => value > 0) ? 'log' : 'linear';
}

export function toScale(scale: Scale, value: number): number {
  return scale === 'log' ? Math.log(Math.max(value, Number.MIN_VALUE)) : value;
}

export function fromScale(scale: Scale, scaled: number): number {
  return scale === 'log' ? Math.exp(scaled) : scaled;
}
