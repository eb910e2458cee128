import type { Random } from '../numerics/random';
import { mean } from '../numerics/statistics';
import { indexOfLargest } from '../numerics/vectors';
import type { Scale } from '../space/encoding';
import { crossValidate, foldsOf, heldOutOf, wideningFor } from './cross-validation';
import type { MetricModel } from './model';
import type { Observations } from './observations';
import { type RegressorName, regressorNamed } from './regressors/kinds';
import { restore } from './target';

/** Which models are tried, and how one is chosen. */
export interface Recipe {
  /** Of the dimensions, and of each metric that allows it. */
  readonly scale: Scale;
  /** The first is the favourite. */
  readonly regressors: readonly RegressorName[];
  /** Another's cross-validated error must be this many times lower to displace the favourite. */
  readonly margin: (sampleCount: number) => number;
}

/** With too few samples to hold any out, intervals are this much wider than the regressor's own. */
const UNCHECKED_WIDENING = 2;

export function fitMetric({ values, target, data }: Observations, recipe: Recipe, random: Random): MetricModel {
  const fit = (regressor: RegressorName): Pick<MetricModel, 'regressor' | 'learned' | 'target'> => ({
    regressor,
    learned: regressorNamed(regressor).fit(data, random),
    target,
  });
  const folds = foldsOf(data, random);
  if (!folds) return { ...fit(recipe.regressors[0]), widening: UNCHECKED_WIDENING };

  const trials = recipe.regressors.map((name) => crossValidate(regressorNamed(name), data, folds, random));
  const errors = trials.map(({ means }) => mean(data.targets.map((value, row) => (value - means[row]) ** 2)));
  const best = indexOfLargest(errors.map((error, index) => -error * (index === 0 ? 1 : recipe.margin(values.length))));
  const predicted = trials[best].means.map((value) => restore(target, value));
  return {
    ...fit(recipe.regressors[best]),
    widening: wideningFor(data.targets, trials[best]),
    heldOut: heldOutOf(values, predicted),
  };
}
