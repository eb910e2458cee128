import type { Random } from '../numerics/random';
import { indexesBelow, itemsAt } from '../numerics/vectors';
import type { Column, Row } from '../space/encoding';
import type { Shape } from './shape';

/** At least one row. Targets are standardised: of order 1, about 0. */
export interface Dataset {
  readonly columns: readonly Column[];
  readonly rows: readonly Row[];
  readonly targets: readonly number[];
  /** The variance of each target that its repeats show; 0 without repeats. */
  readonly noises: readonly number[];
  /** A miss this large suggests a broken measurement more than a cliff. */
  readonly grossMiss?: number;
}

export interface Uncertainty {
  /** Of the true value. */
  readonly variance: number;
  /** The variance of a measurement about the true value. */
  readonly noise: number;
}

/** What a regressor has learned, ready to be asked. */
export interface Surface {
  means(rows: readonly Row[]): number[];
  /** Absent when the regressor cannot tell where it is unsure. */
  uncertainties?(rows: readonly Row[]): Uncertainty[];
}

/** One way of learning a metric. What it learns is plain JSON, which a model file holds as it is. */
export interface Regressor<Learned = unknown> {
  /** A `trial` is only scored and never kept, so it may stop short of the last refinements. */
  fit(data: Dataset, random: Random, purpose?: 'trial'): Learned;
  load(learned: Learned, columns: readonly Column[]): Surface;
  /** Of `Learned`. */
  readonly shape: Shape;
}

export function subsetOf(data: Dataset, members: readonly number[]): Dataset {
  return {
    ...data,
    rows: itemsAt(data.rows, members),
    targets: itemsAt(data.targets, members),
    noises: itemsAt(data.noises, members),
  };
}

/** A surface that cannot tell gets a total of 1, half of each kind, which cross-validation then scales to its error. */
export function uncertaintiesOf(surface: Surface, rows: readonly Row[]): Uncertainty[] {
  return surface.uncertainties?.(rows) ?? rows.map(() => ({ variance: 0.5, noise: 0.5 }));
}

/** All the data, or a random part when there are more than `count` rows. */
export function atMost(count: number, data: Dataset, random: Random): Dataset {
  return data.rows.length <= count ? data : subsetOf(data, random.sample(indexesBelow(data.rows.length), count));
}
