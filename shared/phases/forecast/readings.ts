import { clamp, extent } from '../../numerics/statistics';
import { CrbmMachine } from '../crbm/machine';
import type { TrainedColumn } from '../model';
import type { Forecaster } from './forecaster';
import { frameOf } from './frame';

export interface Estimate {
  readonly value: number;
  /** Nine readings in ten should fall between `low` and `high`. */
  readonly low: number;
  readonly high: number;
}

/** `past` has at least one reading, and no holes. Nothing is forecast beyond what training or this trace has shown. */
export function forecastColumn(column: TrainedColumn, past: Float64Array, steps: number): Estimate[] {
  const [pastLow, pastHigh] = extent(past);
  const [least, most] = [Math.min(pastLow, column.low), Math.max(pastHigh, column.high)];
  const estimates = column.forecaster
    ? unroll(column.forecaster, past, steps, [least, most])
    : Array.from({ length: steps }, () => ({ value: past[past.length - 1], low: least, high: most }));
  return estimates.map(({ value, low, high }) => ({
    value: clamp(value, least, most),
    low: clamp(low, least, most),
    high: clamp(high, least, most),
  }));
}

/** Beyond its horizon the machine continues from its own forecast, and the range widens as a random walk's would. */
function unroll(
  forecaster: Forecaster,
  past: Float64Array,
  steps: number,
  [least, most]: [number, number],
): Estimate[] {
  const { centre, spread, crbm, errorRanges } = forecaster;
  const machine = new CrbmMachine(crbm, 1);
  const horizon = crbm.weights.length;
  const course = new Float64Array(past.length + steps + horizon);
  course.set(past.map((value) => (value - centre) / spread));
  for (let now = past.length; now < past.length + steps; now += horizon) {
    const { last, unit, context } = frameOf(course.subarray(0, now));
    const values = new Float32Array(context.length + horizon);
    values.set(context);
    for (const [step, change] of machine.predict({ values, offsets: [0] }).values.entries()) {
      course[now + step] = clamp(last + change * unit, (least - centre) / spread, (most - centre) / spread);
    }
  }
  const errorUnit = frameOf(course.subarray(0, past.length)).unit * spread;
  return Array.from({ length: steps }, (_, step) => {
    const value = centre + spread * course[past.length + step];
    if (errorRanges.length === 0) return { value, low: least, high: most };
    const [below, above] = errorRanges[Math.min(step, errorRanges.length - 1)];
    const widening = errorUnit * Math.sqrt(Math.max(1, (step + 1) / errorRanges.length));
    return { value, low: value + below * widening, high: value + above * widening };
  });
}
