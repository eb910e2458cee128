import type { Random } from '../numerics/random';
import { itemsAt } from '../numerics/vectors';
import type { Column, Row } from '../space/encoding';
import type { Shape } from './shape';

/** At least one row. Targets are standardised: of order 1, about 0. */
export interface Dataset {
  readonly columns: readonly Column[];
  readonly rows: readonly Row[];
  readonly targets: readonly number[];
  /** The variance of each target that its repeats show; 0 without repeats. */
  readonly noises: readonly number[];
}

/** What a regressor has learned, ready to be asked. */
export interface Surface {
  means(rows: readonly Row[]): number[];
  /** Absent when the regressor cannot tell where it is unsure. */
  readonly uncertainty?: {
    /** Of the true value at each row. */
    variances(rows: readonly Row[]): number[];
    /** The variance of a measurement about the true value. */
    readonly noise: number;
  };
}

/** One way of learning a metric. What it learns is plain JSON, which a model file holds as it is. */
export interface Regressor<Learned = unknown> {
  fit(data: Dataset, random: Random): Learned;
  load(learned: Learned, columns: readonly Column[]): Surface;
  /** Of `Learned`. */
  readonly shape: Shape;
}

export function subsetOf(data: Dataset, members: readonly number[]): Dataset {
  return {
    columns: data.columns,
    rows: itemsAt(data.rows, members),
    targets: itemsAt(data.targets, members),
    noises: itemsAt(data.noises, members),
  };
}
