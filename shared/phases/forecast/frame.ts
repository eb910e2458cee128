import { clamp, deviation, mean } from '../../numerics/statistics';

/** How many steps the CRBM forecasts at once. */
export const HORIZON = 10;
const EARLIER_ROWS = 15;
const MEAN_WINDOWS = [32, 64, 128];
export const CONTEXT_SIZE = EARLIER_ROWS + MEAN_WINDOWS.length + HORIZON;

const REVERSION_ROWS = 128;
export const LONGEST_MEMORY_ROWS = Math.max(REVERSION_ROWS, ...MEAN_WINDOWS);
const FEWEST_PAIRS = 5;
const UNIT_ROWS = 64;
/** The unit is at least this share of the column's deviation, or a still stretch would make every change look huge. */
const LEAST_UNIT = 0.01;
const LARGEST_CHANGE = 3;

/**
 * One column as seen from one row. On levels, a CRBM forecasts worse than repeating the last reading, so it is
 * shown changes from that reading, in units of the recent deviation. One machine then serves calm and wild stretches.
 */
export interface Frame {
  readonly last: number;
  readonly unit: number;
  readonly context: readonly number[];
}

/** `past` ends with the present row, and has no holes. `spread` is the deviation of the whole column. */
export function frameOf(past: Float64Array, spread: number): Frame {
  const last = past[past.length - 1];
  const unit = deviation(past.subarray(-UNIT_ROWS)) + LEAST_UNIT * spread;
  const levels = MEAN_WINDOWS.map((rows) => mean(past.subarray(-rows)));
  for (let back = 1; back <= EARLIER_ROWS; back++) levels.push(past[Math.max(0, past.length - 1 - back)]);
  levels.push(...reversions(past.subarray(-REVERSION_ROWS)));
  return { last, unit, context: levels.map((level) => changeTo(level, { last, unit })) };
}

export function changeTo(level: number, { last, unit }: Omit<Frame, 'context'>): number {
  return clamp((level - last) / unit, -LARGEST_CHANGE, LARGEST_CHANGE);
}

/** For each step ahead, where the window's own autocorrelation would put it. This adapts the machine to each trace. */
function reversions(window: Float64Array): number[] {
  const centre = mean(window);
  const last = window[window.length - 1];
  const levels: number[] = [];
  for (let lag = 1; lag <= HORIZON; lag++) {
    let products = 0;
    let squares = 0;
    for (let row = lag; row < window.length; row++) {
      const earlier = window[row - lag] - centre;
      const later = window[row] - centre;
      products += earlier * later;
      squares += (earlier * earlier + later * later) / 2;
    }
    const isKnown = window.length - lag >= FEWEST_PAIRS && squares > 0;
    levels.push(isKnown ? centre + ((last - centre) * products) / squares : last);
  }
  return levels;
}
