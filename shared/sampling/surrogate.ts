import { crossValidate, foldsOf, typicalErrorOf } from '../models/cross-validation';
import type { Observations } from '../models/data/observations';
import { atMost, type Dataset } from '../models/data/observations';
import { rescale, restore, type Target } from '../models/data/target';
import { Posterior } from '../models/gaussian-process/posterior';
import { MAX_TRAINING_ROWS, type TrainedProcess, train } from '../models/gaussian-process/train';
import { gaussianProcess } from '../models/regressors/gaussian-process';
import { Random } from '../numerics/random';
import { extent, mean } from '../numerics/statistics';
import type { Row } from '../space/encoding';
import type { SamplerSettings } from '../study/study';
import type { Proposal } from './sampler';
import type { SamplingRound } from './sampling-round';

/** Each round starts afresh: from the last round's hyperparameters, a dimension once dismissed would stay so. */
const ROUND_STEPS = 16;
/** An error in a logarithm counts by the value to this power: 0 would serve percentage error, and 2 squared error. */
const VALUE_POWER = 1.5;
/** A place counts by the value that it may turn out to have, this many deviations up. That is how cliffs are found. */
const UPPER_BOUND_DEVIATIONS = 1.5;
/** What a place counts for by merely being there, at size weight 1, beside a mean of 1 for the model's misses. */
const SIZE_WEIGHT_SCALE = 0.6;
const MAX_SQUARED_ERROR = 16;
const MIN_SAMPLES_FOR_ERRORS = 8;
const MAX_SAMPLES_TO_FOLD = 60;

/** One metric's Gaussian process, which tells a sampler where it would learn most. */
export class Surrogate {
  readonly posterior: Posterior;
  private readonly data: Dataset;
  private readonly target: Target;
  private readonly training: TrainedProcess;

  constructor({ data, target }: Observations, random: Random) {
    this.data = atMost(MAX_TRAINING_ROWS, data, random);
    this.target = target;
    this.training = train(this.data, { maxSteps: ROUND_STEPS });
    this.posterior = new Posterior(this.training.process, data.columns);
  }

  /**
   * By cross-validation, as the final model's is. With many samples that takes too long, and leave-one-out stands in:
   * its hyperparameters have seen every sample, but then no one sample moves them much.
   */
  typicalError(random: Random): number {
    const { data, target } = this;
    const folds = data.rows.length <= MAX_SAMPLES_TO_FOLD ? foldsOf(data, random) : undefined;
    const heldOut = folds
      ? crossValidate(gaussianProcess, data, folds, random).means
      : data.targets.map((value, row) => value - this.training.residuals[row]);
    const restored = (values: readonly number[]): number[] => values.map((value) => restore(target, value));
    return typicalErrorOf(restored(data.targets), restored(heldOut));
  }

  /**
   * How much the variance at each row matters: more where values may be large, and near the model's worst misses.
   * As in Equation 2, the error weight draws samples to the misses and the size weight spreads them.
   */
  varianceWeights(rows: readonly Row[], { error, size }: SamplerSettings['weights']): number[] {
    const variances = this.posterior.variances(rows);
    const upperBounds = this.posterior
      .means(rows)
      .map((value, row) => value + UPPER_BOUND_DEVIATIONS * Math.sqrt(variances[row]));
    const localErrors = this.posterior.interpolate(this.relativeErrors(), rows);
    return weightsByValue(this.target, upperBounds).map(
      (weight, row) => weight * (error * localErrors[row] + SIZE_WEIGHT_SCALE * size),
    );
  }

  private relativeErrors(): number[] {
    const { residuals, variances } = this.training;
    const misses = residuals.map((residual, row) => Math.min(residual ** 2 / variances[row], MAX_SQUARED_ERROR));
    const typical = mean(misses);
    return misses.map((miss) => (typical > 0 ? miss / typical : 1));
  }
}

/** What a squared error counts for at each of these standardised values. Their mean is 1. */
export function weightsByValue(target: Target, values: readonly number[]): number[] {
  if (target.scale === 'linear') return values.map(() => 1);
  const logarithms = values.map((value) => rescale(target, value));
  const [, highest] = extent(logarithms);
  const weights = logarithms.map((logarithm) => Math.exp(VALUE_POWER * (logarithm - highest)));
  const typical = mean(weights);
  return weights.map((weight) => weight / typical);
}

/** One for each metric. */
export function surrogatesFor({ observations, random }: SamplingRound): Surrogate[] {
  return observations.map((metric) => new Surrogate(metric, random));
}

export function errorsOf(
  { problem, observations }: SamplingRound,
  surrogates: readonly Surrogate[],
): Proposal['errors'] {
  if (observations[0].values.length < MIN_SAMPLES_FOR_ERRORS) return undefined;
  return Object.fromEntries(
    problem.metrics.map(({ name }, index) => [name, surrogates[index].typicalError(new Random(problem.seed, 'fit'))]),
  );
}
