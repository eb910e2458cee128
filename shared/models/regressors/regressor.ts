import type { Random } from '../../numerics/random';
import type { EncodedColumn, Row } from '../../space/encoding';
import type { Dataset } from '../data/observations';

export interface Uncertainty {
  /** Of the true value. */
  readonly variance: number;
  /** The variance of a measurement about the true value. */
  readonly noise: number;
}

/** What a regressor has learned, ready to be asked. */
export interface FittedRegressor {
  means(rows: readonly Row[]): number[];
  /** Absent when the regressor cannot tell where it is unsure. */
  uncertainties?(rows: readonly Row[]): Uncertainty[];
}

/** One way of learning a metric. What it learns is plain JSON, which a model file holds as it is. */
export interface Regressor<Learned = unknown> {
  /** A `trial` is only scored and never kept, so it may stop short of the last refinements. */
  fit(data: Dataset, random: Random, purpose?: 'trial'): Learned;
  load(learned: Learned, columns: readonly EncodedColumn[]): FittedRegressor;
}

/** A regressor with no uncertainty of its own gets a variance of 1 in all, which cross-validation then scales. */
export function uncertaintiesOf(fitted: FittedRegressor, rows: readonly Row[]): Uncertainty[] {
  return fitted.uncertainties?.(rows) ?? rows.map(() => ({ variance: 0.5, noise: 0.5 }));
}
