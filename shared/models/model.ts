import { Z_90 } from '../numerics/statistics';
import { type Configuration, type Dimension, levelCount, valueIn } from '../space/dimension';
import type { Scale } from '../space/encoding';
import type { Estimate } from '../study/findings';
import type { Sample } from '../study/sample';
import type { Problem } from '../study/study';
import { fromScale, type Target } from './data/target';
import type { FeasibilityModel } from './feasibility';
import type { RegressorName } from './regressors/kinds';

/** Version 2 adds priors and samples that were cut off. A model with neither is written as 1, which 0.1.0 reads too. */
export const MODEL_VERSION = 2;

/** How a model did on samples that it was not fitted to. */
export interface HeldOut {
  /** The median absolute error, as a fraction of the measured value. */
  readonly typicalError: number;
  /** The mean squared error over the metric's variance. */
  readonly nmse: number;
  readonly points: readonly { readonly measured: number; readonly predicted: number }[];
}

export interface MetricModel {
  /** The name of the regressor that was chosen. */
  readonly regressor: RegressorName;
  /** What that regressor learned. */
  readonly learned: unknown;
  readonly target: Target;
  /** Multiplies the regressor's deviations, so that its intervals hold for samples that it was not fitted to. */
  readonly widening: number;
  /** Absent when there are too few samples to hold any out. */
  readonly heldOut?: HeldOut;
}

/** What `model.json` holds. */
export interface Model extends Pick<Problem, 'name' | 'space' | 'metrics' | 'cost' | 'goal' | 'baseline' | 'priors'> {
  readonly format: 'sonde-model';
  readonly version: 1 | typeof MODEL_VERSION;
  /** How the dimensions are encoded. */
  readonly inputScale: Scale;
  readonly samples: readonly Sample[];
  /** By metric. Empty when no deployment ended `ok`. */
  readonly fits: Readonly<Record<string, MetricModel>>;
  /** Absent unless some deployments ended `ok` and some did not. */
  readonly feasibility?: FeasibilityModel;
}

/** A smoothed estimate, as a normal distribution over the metric or over its logarithm. */
export interface Belief extends Estimate {
  readonly scale: Scale;
  readonly mean: number;
  /** Of the true value, on that scale. */
  readonly deviation: number;
  /** Of one deployment's measurement about the true value, on that scale. */
  readonly noise: number;
}

/** Takes any values within the dimensions' ranges, listed or not. */
export interface Predictor {
  /** A measured configuration predicts its measured value. */
  predict(metric: string, configurations: readonly Configuration[]): Estimate[];
  /** Smoothed, also where a configuration was measured. Advice ranks by this. */
  believe(metric: string, configurations: readonly Configuration[]): Belief[];
  /** Only the `value` of `believe`, and much quicker. */
  smoothed(metric: string, configurations: readonly Configuration[]): number[];
  /** The chance that a deployment ends `ok`. */
  feasibility(configurations: readonly Configuration[]): number[];
  /** Whether its answer for the configuration is extrapolated. Absent in a predictor that never extrapolates. */
  isBeyond?(configuration: Configuration): boolean;
}

export function beliefOf(scale: Scale, mean: number, deviation: number, noise: number): Belief {
  const margin = Z_90 * Math.hypot(deviation, noise);
  const [low, value, high] = [mean - margin, mean, mean + margin].map((scaled) => fromScale(scale, scaled));
  return { value, low, high, scale, mean, deviation, noise };
}

/** The dimensions that have several values but ran with only one, as under a goal's `given`. */
export function fixedValues(dimensions: readonly Dimension[], samples: readonly Sample[]): Configuration {
  const ran = samples.filter(({ status }) => status === 'ok');
  const fixed = dimensions.flatMap((dimension) => {
    const values = new Set(ran.flatMap(({ configuration }) => valueIn(configuration, dimension.name) ?? []));
    return values.size === 1 && levelCount(dimension) > 1 ? [[dimension.name, ...values]] : [];
  });
  return Object.fromEntries(fixed);
}

/** The least and the most that may be predicted of a metric that has a fit. */
export function boundsOf({ metrics, fits }: Model, metric: string): [number, number] {
  const { target } = fits[metric];
  const wasNeverNegative = target.scale === 'log' || target.floor >= 0;
  const { min, max } = metrics.find(({ name }) => name === metric) ?? {};
  return [min ?? (wasNeverNegative ? 0 : -Number.MAX_VALUE), max ?? Number.MAX_VALUE];
}

/** The deviation of what a deployment would measure, on the belief's scale. */
export function spreadOf({ deviation, noise }: Belief): number {
  return Math.hypot(deviation, noise);
}

/** The typical held-out error of each metric that has one. */
export function typicalErrorsOf({ fits }: Model): Record<string, number> {
  return Object.fromEntries(
    Object.entries(fits).flatMap(([metric, { heldOut }]) => (heldOut ? [[metric, heldOut.typicalError]] : [])),
  );
}
