import type { Random } from '../../numerics/random';
import type { Table } from '../series';

/**
 * A conditional restricted Boltzmann machine (Taylor, Hinton and Roweis, 2007), with Gaussian visible units of unit
 * variance and binary hidden units. The context, such as the preceding rows, shifts the biases of both.
 */
export interface Crbm {
  /** visible × hidden */
  readonly weights: Table;
  /** (1 + context) × hidden: the biases, then the weights from the context. */
  readonly toHidden: Table;
  /** (1 + context) × visible: the biases, then the autoregressive weights, which a machine may do without. */
  readonly toVisible: Table;
}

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
