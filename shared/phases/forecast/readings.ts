import { clamp, extent } from '../../numerics/statistics';
import { CrbmMachine } from '../crbm/machine';
import type { Forecaster, TrainedColumn } from './forecaster';
import { CONTEXT_SIZE, frameOf, HORIZON, LONGEST_MEMORY_ROWS } from './frame';

export interface ReadingForecast {
  readonly value: number;
  /** Nine readings in ten should fall between `low` and `high`. */
  readonly low: number;
  readonly high: number;
}

type Bounds = readonly [number, number];

/** `past` has at least one reading, and no holes. */
export type ColumnForecaster = (past: Float64Array, steps: number) => ReadingForecast[];

/** Nothing is forecast beyond what training or the trace itself has shown. */
export function columnForecaster({ forecaster, low, high }: TrainedColumn): ColumnForecaster {
  const machine = forecaster && new CrbmMachine(forecaster.crbm, 1);
  return (past, steps) => {
    const [pastLow, pastHigh] = extent(past);
    const bounds: Bounds = [Math.min(pastLow, low), Math.max(pastHigh, high)];
    if (machine) return unroll(machine, forecaster, past.subarray(-LONGEST_MEMORY_ROWS), steps, bounds);
    return Array.from({ length: steps }, () => ({ value: past[past.length - 1], low: bounds[0], high: bounds[1] }));
  };
}

/** Beyond its horizon the machine continues from its own forecast, and the range widens as a random walk's would. */
function unroll(
  machine: CrbmMachine,
  { spread, errorRanges }: Forecaster,
  past: Float64Array,
  steps: number,
  [least, most]: Bounds,
): ReadingForecast[] {
  const history = new Float64Array(past.length + steps + HORIZON);
  history.set(past);
  const values = new Float32Array(CONTEXT_SIZE + HORIZON);
  for (let now = past.length; now < past.length + steps; now += HORIZON) {
    const { last, unit, context } = frameOf(history.subarray(0, now), spread);
    values.set(context);
    for (const [step, change] of machine.predict({ values, offsets: [0] }).values.entries()) {
      history[now + step] = clamp(last + change * unit, least, most);
    }
  }
  const { unit } = frameOf(past, spread);
  return Array.from(history.subarray(past.length, past.length + steps), (value, step) => {
    if (errorRanges.length === 0) return { value, low: least, high: most };
    const [below, above] = errorRanges[Math.min(step, errorRanges.length - 1)];
    const widened = unit * Math.sqrt(Math.max(1, (step + 1) / errorRanges.length));
    return { value, low: Math.max(least, value + below * widened), high: Math.min(most, value + above * widened) };
  });
}
