import type { Scale } from '../space/encoding';
import type { Belief } from './model';

export function scaleFor(values: readonly number[]): Scale {
  return values.every((value) => value > 0) ? 'log' : 'linear';
}

export function toScale(scale: Scale, value: number): number {
  return scale === 'log' ? Math.log(Math.max(value, Number.MIN_VALUE)) : value;
}

export function fromScale(scale: Scale, scaled: number): number {
  return scale === 'log' ? Math.exp(scaled) : scaled;
}

/** The deviation of what a deployment would measure, on the belief's scale. */
export function spreadOf({ deviation, noise }: Belief): number {
  return Math.hypot(deviation, noise);
}
