import type { Random } from '../../numerics/random';
import type { Crbm, WindowCrbm } from '../base/model';
import { rowCountOf, type Series } from '../base/series';

export interface CrbmShape {
  readonly context: number;
  readonly visible: number;
  readonly hidden: number;
  readonly isAutoregressive: boolean;
}

/** Each example is its context followed by its visible values, from an offset in `values`. Examples may overlap. */
export interface Examples {
  readonly values: Float32Array;
  readonly offsets: readonly number[];
}

export function tableOf(rows: number, columns: number, entry: (row: number, column: number) => number): number[][] {
  return Array.from({ length: rows }, (_, row) => Array.from({ length: columns }, (_, column) => entry(row, column)));
}

/** An untrained machine: no biases, and normal weights of this deviation to the hidden units. */
export function randomCrbm(shape: CrbmShape, deviation: number, random: Random): Crbm {
  const draw = (): number => Math.fround(deviation * random.normal());
  return {
    weights: tableOf(shape.visible, shape.hidden, draw),
    toHidden: tableOf(1 + shape.context, shape.hidden, (row) => (row === 0 ? 0 : draw())),
    toVisible: tableOf(shape.isAutoregressive ? 1 + shape.context : 1, shape.visible, () => 0),
  };
}

export function mapParts<From, To>(
  parts: Readonly<Record<keyof Crbm, From>>,
  convert: (part: From) => To,
): Record<keyof Crbm, To> {
  return { weights: convert(parts.weights), toHidden: convert(parts.toHidden), toVisible: convert(parts.toVisible) };
}

/** One example for every row. A run is mirrored at its ends, so that its first and last rows have windows too. */
export function windowsOf(series: Series, { history, lead, noise }: Omit<WindowCrbm, 'crbm'>): Examples {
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
