import { crossValidate, foldsOf, typicalErrorOf } from '../models/cross-validation';
import { atMost, type Dataset, type Observations } from '../models/data/observations';
import { rescale, restore, type Target } from '../models/data/target';
import { Posterior } from '../models/gaussian-process/posterior';
import { MAX_TRAINING_ROWS, type TrainedProcess, train } from '../models/gaussian-process/train';
import { gaussianProcess } from '../models/regressors/gaussian-process';
import type { Float64Workspace, Matrix } from '../numerics/float64-workspace';
import { Random } from '../numerics/random';
import { extent, mean } from '../numerics/statistics';
import type { Row } from '../space/encoding';
import type { SamplerSettings } from '../study/study';
import type { Proposal, SamplingRound } from './sampling-round';

// The constants from here to the blank line are tuned by `npm run bench:accuracy`.
/** The most L-BFGS steps. Each round starts from the priors, or a dimension that was once ignored would stay so. */
const ROUND_STEPS = 16;
/** An error in a logarithm is weighted by the value to this power: 0 would serve percentage error, and 2 squared error. */
const VALUE_POWER = 1.5;
/** A place is weighted by the value this many deviations above its mean, which draws samples to unseen cliffs. */
const UPPER_BOUND_DEVIATIONS = 1.5;
/** The weight that every place has when `weights.size` is 1. Local errors, which are added to it, average 1. */
const SIZE_WEIGHT_SCALE = 0.6;

/** A sample's error counts for at most four deviations, so that one wild sample does not take the whole batch. */
const MAX_SQUARED_ERROR = 4 ** 2;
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
   * The held-out error by cross-validation, like the final model's. With many samples that takes too long, so it is by
   * leave-one-out. The hyperparameters have then seen every sample, but among many no one sample moves them much.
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
   * How much the variance at each row matters: more where values may be large, and near the model's largest errors.
   * As in Equation 2, the error weight draws samples to the errors and the size weight spreads them.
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
    const errors = residuals.map((residual, row) => Math.min(residual ** 2 / variances[row], MAX_SQUARED_ERROR));
    const typical = mean(errors);
    return errors.map((error) => (typical > 0 ? error / typical : 1));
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

/** Fits a surrogate to each metric. */
export function surrogatesFor({ observations, random }: SamplingRound): Surrogate[] {
  return observations.map((metric) => new Surrogate(metric, random));
}

/** Each metric's typical held-out error. Undefined while there are too few samples. */
export function errorsOf(round: SamplingRound, surrogates: readonly Surrogate[]): Proposal['errors'] {
  const { problem, observations } = round;
  if (observations[0].values.length < MIN_SAMPLES_FOR_ERRORS) return undefined;
  return Object.fromEntries(
    problem.metrics.map(({ name }, index) => [name, surrogates[index].typicalError(new Random(problem.seed, 'fit'))]),
  );
}

/**
 * A Gaussian process's posterior covariance over a set of candidates, kept up to date as some are picked.
 * That needs no measurement, since a posterior's variance depends only on where the samples are.
 */
export class PosteriorCovariance {
  private readonly workspace: Float64Workspace;
  private readonly covariance: Matrix;
  private readonly noises: readonly number[];
  private readonly weights: Matrix;
  private readonly update: Matrix;
  /** For each candidate, the weighted sum of its squared covariances with the others. */
  private sharedSquares: Float64Array;

  /** `weights` say how much the variance at each row matters. */
  constructor(posterior: Posterior, rows: readonly Row[], weights: readonly number[] = rows.map(() => 1)) {
    this.workspace = posterior.workspace;
    this.covariance = posterior.covariance(rows);
    this.noises = posterior.noises(rows);
    this.weights = this.workspace.vector(weights);
    this.update = this.workspace.matrix(1, rows.length);
    this.sharedSquares = this.workspace.downdate(this.covariance, this.update, this.weights);
  }

  /** The variance of the true value at each candidate. */
  trueVariances(): number[] {
    const cells = this.workspace.cells(this.covariance);
    return this.noises.map((_, row) => Math.max(cells[row * this.covariance.width + row], 0));
  }

  /** The variance of a measurement at each candidate. */
  variances(): number[] {
    return this.trueVariances().map((variance, row) => variance + this.noises[row]);
  }

  /** For each candidate, how much measuring it would lower the weighted variance of all the others. */
  varianceReductions(): number[] {
    return this.variances().map((variance, row) => this.sharedSquares[row] / variance);
  }

  /** Conditions the covariance on a measurement at one candidate. */
  pick(picked: number): void {
    const { width } = this.covariance;
    const [cells, update] = [this.workspace.cells(this.covariance), this.workspace.cells(this.update)];
    const deviation = Math.sqrt(this.variances()[picked]);
    for (let row = 0; row < this.noises.length; row++) {
      update[row] = cells[Math.max(row, picked) * width + Math.min(row, picked)] / deviation;
    }
    this.sharedSquares = this.workspace.downdate(this.covariance, this.update, this.weights);
  }
}
