import { clamp } from '../../numerics/statistics';

/** How many steps the CRBM forecasts at once. */
export const HORIZON = 10;
const RECENT_ROWS = 16;
const LONGER_WINDOWS = [32, 64, 128];
export const CONTEXT_SIZE = RECENT_ROWS - 1 + LONGER_WINDOWS.length + 1;

const LARGEST_CHANGE = 5;
/** In deviations of the whole column. It keeps a still stretch from making every change look huge. */
const LEAST_UNIT = 0.05;
const UNIT_ROWS = 32;

/**
 * One column as seen from one row. On levels, a CRBM forecasts worse than repeating the last reading, so it is
 * shown changes from that reading, in units of the recent deviation. One machine then serves calm and wild stretches.
 */
export interface Frame {
  readonly last: number;
  readonly unit: number;
  readonly context: readonly number[];
}

/** `past` ends with the present row, has no holes, and is in deviations of the column from its mean. */
export function frameOf(past: Float64Array): Frame {
  const last = past[past.length - 1];
  const moments = (rows: number): { mean: number; deviation: number } => {
    const count = Math.min(rows, past.length);
    let [total, squares] = [0, 0];
    for (let row = past.length - count; row < past.length; row++) {
      total += past[row] - last;
      squares += (past[row] - last) ** 2;
    }
    return { mean: last + total / count, deviation: Math.sqrt(Math.max(0, squares / count - (total / count) ** 2)) };
  };
  const unit = moments(UNIT_ROWS).deviation + LEAST_UNIT;
  const recent = Array.from({ length: RECENT_ROWS - 1 }, (_, back) => past[Math.max(0, past.length - 2 - back)]);
  const landmarks = [...recent, ...LONGER_WINDOWS.map((rows) => moments(rows).mean), 0];
  return { last, unit, context: landmarks.map((level) => changeTo(level, { last, unit })) };
}

export function changeTo(level: number, { last, unit }: Omit<Frame, 'context'>): number {
  return clamp((level - last) / unit, -LARGEST_CHANGE, LARGEST_CHANGE);
}
