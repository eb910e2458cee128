import type { Random } from '../numerics/random';
import { extent, mean, median, quantile, variance, Z_90 } from '../numerics/statistics';
import { indexesBelow, itemsAt } from '../numerics/vectors';
import { type Dataset, subsetOf } from './data/observations';
import type { HeldOut } from './model';
import { type Regressor, uncertaintiesOf } from './regressors/regressor';

/** For each row, what a regressor said of it when it was fitted without it. */
export interface HeldOutPredictions {
  readonly means: readonly number[];
  /** Of a measurement there. */
  readonly deviations: readonly number[];
  /** The regressor worked the deviations out for itself. */
  readonly hasOwnDeviations: boolean;
}

const FOLDS = 5;

/** The rows of each fold, or undefined when there are too few. Samples of one configuration stay together. */
export function foldsOf({ rows }: Dataset, random: Random): number[][] | undefined {
  const keys = rows.map((row) => row.join());
  const foldOf = new Map(random.shuffle([...new Set(keys)]).map((key, index) => [key, index % FOLDS]));
  if (foldOf.size < FOLDS) return undefined;
  return indexesBelow(FOLDS).map((fold) => indexesBelow(rows.length).filter((row) => foldOf.get(keys[row]) === fold));
}

/** Everything is learned afresh in each fold, hyperparameters too, or the error would look smaller than it is. */
export function crossValidate(
  regressor: Regressor,
  data: Dataset,
  folds: readonly number[][],
  random: Random,
): HeldOutPredictions {
  const means = data.rows.map(() => 0);
  const deviations = data.rows.map(() => 1);
  let hasOwnDeviations = false;
  for (const fold of folds) {
    const training = subsetOf(data, folds.filter((other) => other !== fold).flat());
    const fitted = regressor.load(regressor.fit(training, random, 'trial'), data.columns);
    hasOwnDeviations = fitted.uncertainties !== undefined;
    const rows = itemsAt(data.rows, fold);
    for (const [index, value] of fitted.means(rows).entries()) means[fold[index]] = value;
    for (const [index, { variance, noise }] of uncertaintiesOf(fitted, rows).entries()) {
      deviations[fold[index]] = Math.sqrt(variance + noise);
    }
  }
  return { means, deviations, hasOwnDeviations };
}

/**
 * What the deviations must be multiplied by for 90% intervals to cover 90% of the held-out targets.
 * A regressor's own are never narrowed, since a few held-out samples may all be lucky.
 */
export function wideningFor(
  targets: readonly number[],
  { means, deviations, hasOwnDeviations }: HeldOutPredictions,
): number {
  const misses = targets.map((target, row) => Math.abs(target - means[row]) / deviations[row]);
  return Math.max(quantile(misses, 0.9) / Z_90, hasOwnDeviations ? 1 : 0);
}

export function heldOutOf(measured: readonly number[], predicted: readonly number[]): HeldOut {
  const [low, high] = extent(measured);
  const squaredError = mean(measured.map((value, row) => ((value - predicted[row]) / (high - low)) ** 2));
  return {
    typicalError: typicalErrorOf(measured, predicted),
    nmse: low === high ? 0 : squaredError / variance(measured.map((value) => value / (high - low))),
    points: measured.map((value, row) => ({ measured: value, predicted: predicted[row] })),
  };
}

/** An error at a measured zero is taken as a fraction of the metric's mean size. */
export function typicalErrorOf(measured: readonly number[], predicted: readonly number[]): number {
  const meanSize = mean(measured.map(Math.abs)) || 1;
  return median(measured.map((value, row) => Math.abs(value - predicted[row]) / (Math.abs(value) || meanSize)));
}
