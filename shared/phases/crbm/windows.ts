import { rowCountOf, type Series } from '../series';
import type { Examples } from './crbm';

export interface Windowing {
  /** The rows of context. */
  readonly history: number;
  /** How far a window's last row lies beyond the row that it stands for. Half the history centres it. */
  readonly lead: number;
  /** Readings are divided by this: the deviation that the visible units are taken to have. */
  readonly noise: number;
}

/** One example for every row. A run is mirrored at its ends, so that its first and last rows have windows too. */
export function windowsOf(series: Series, { history, lead, noise }: Windowing): Examples {
  const { width, runs } = series;
  const values = new Float32Array((rowCountOf(series) + runs.length * history) * width);
  const offsets: number[] = [];
  let written = 0;
  for (const { from, to } of runs) {
    const length = to - from;
    for (let row = 0; row < length; row++) offsets.push(written + row * width);
    for (let row = lead - history; row < length + lead; row++) {
      const source = (from + mirrored(row, length)) * width;
      for (let column = 0; column < width; column++) values[written++] = series.values[source + column] / noise;
    }
  }
  return { values, offsets };
}

function mirrored(row: number, length: number): number {
  const period = Math.max(1, 2 * length - 2);
  const folded = Math.abs(row) % period;
  return folded < length ? folded : period - folded;
}
