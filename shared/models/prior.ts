// Transfer learning: an earlier study's estimate is one more input to the Gaussian process, whose weight it learns.
import { Random } from '../numerics/random';
import { clamp } from '../numerics/statistics';
import { type Configuration, type Dimension, isNumeric, rangeOf, valueIn } from '../space/dimension';
import { Encoding, type PriorEstimate, type Scale } from '../space/encoding';
import type { Prior } from '../study/prior';
import type { Sample } from '../study/sample';
import type { Metric, Problem } from '../study/study';
import { type Observations, observe } from './data/observations';
import { restore, type Target, targetFor } from './data/target';
import { Posterior, type Process } from './gaussian-process/posterior';
import { gaussianProcess } from './regressors/gaussian-process';

/** A prior keeps this many samples, which bounds the size of a model file and the time of an estimate. */
const MOST_SAMPLES = 500;
/** Of a larger study, this many are its best and the rest are drawn at random. */
const BEST_KEPT = 50;
const MOST_REMEMBERED = 10_000;

/** `samples` ended `ok`, and each has a value of each of `metrics`. `dimensions` are those of the new study. */
export function fitPrior(
  from: string,
  samples: readonly Sample[],
  dimensions: readonly Dimension[],
  metrics: readonly Metric[],
): Prior {
  const random = new Random(0, 'prior');
  const [{ name, better }] = metrics;
  const sign = better === 'lower' ? 1 : -1;
  const ranked = samples.toSorted((left, right) => sign * (left.metrics[name] - right.metrics[name]));
  const kept = [...ranked.slice(0, BEST_KEPT), ...random.sample(ranked.slice(BEST_KEPT), MOST_SAMPLES - BEST_KEPT)];
  const configurations = kept.map(({ configuration }) => configuration);
  const varied = dimensions.flatMap((dimension) => asMeasured(dimension, configurations));
  const encoding = new Encoding(varied, configurations, 'log');
  const fits = metrics.map(({ name }) => {
    const { data, values } = observe(kept, name, encoding, 'log') as Observations;
    return [name, { values, learned: gaussianProcess.fit(data, random) }];
  });
  return { from, dimensions: varied, configurations, fits: Object.fromEntries(fits) };
}

/** A category keeps the new study's values too, so that one that the prior never saw is like none of the others. */
function asMeasured(dimension: Dimension, configurations: readonly Configuration[]): Dimension[] {
  const { name, when } = dimension;
  const values = new Set(configurations.map((configuration) => valueIn(configuration, name)));
  if (values.size < 2) return [];
  if (!isNumeric(dimension)) return [dimension];
  const numbers = [...values].filter((value) => typeof value === 'number').sort((left, right) => left - right);
  return [{ name, when, kind: 'numbers', values: numbers }];
}

/** What a prior expects of one metric. Beyond the numbers that it measured, it expects what it saw at the nearest. */
class PriorEstimator implements PriorEstimate {
  private readonly encoding: Encoding;
  private readonly posterior: Posterior;
  private readonly target: Target;
  private readonly known = new Map<string, number>();
  private readonly ranges: readonly (readonly [name: string, low: number, high: number])[];

  constructor(
    prior: Prior,
    readonly metric: string,
  ) {
    this.encoding = new Encoding(prior.dimensions, prior.configurations, 'log');
    this.posterior = new Posterior(prior.fits[metric].learned as Process, this.encoding.columns);
    this.target = targetFor(prior.fits[metric].values, 'log');
    this.ranges = prior.dimensions.filter(isNumeric).map((dimension) => [dimension.name, ...rangeOf(dimension)]);
  }

  /** About 0 on average over its own samples, with a deviation of 1. */
  at(configuration: Configuration): number {
    const key = JSON.stringify(configuration);
    const estimate =
      this.known.get(key) ?? this.posterior.means([this.encoding.encode(this.clamped(configuration))])[0];
    if (this.known.size < MOST_REMEMBERED) this.known.set(key, estimate);
    return estimate;
  }

  /** In the metric's own units. */
  valueAt(configuration: Configuration): number {
    return restore(this.target, this.at(configuration));
  }

  private clamped(configuration: Configuration): Configuration {
    const values = { ...configuration };
    for (const [name, low, high] of this.ranges) {
      const value = valueIn(configuration, name);
      if (typeof value === 'number') values[name] = clamp(value, low, high);
    }
    return values;
  }
}

const ESTIMATORS = new WeakMap<object, PriorEstimator>();

/** One for each fit, since every round asks about much the same configurations. */
export function estimatorOf(prior: Prior, metric: string): PriorEstimator {
  const estimator = ESTIMATORS.get(prior.fits[metric]) ?? new PriorEstimator(prior, metric);
  ESTIMATORS.set(prior.fits[metric], estimator);
  return estimator;
}

export function priorsOn(metric: string, priors: readonly Prior[] = []): Prior[] {
  return priors.filter(({ fits }) => Object.hasOwn(fits, metric));
}

/** The encoding that a study's metrics are learned in. Its rows also hold what each prior expects of each metric. */
export function encodingWithPriors(
  { space, metrics, priors }: Pick<Problem, 'space' | 'metrics' | 'priors'>,
  samples: readonly Sample[],
  scale: Scale,
): Encoding {
  const estimates = metrics.flatMap(({ name: metric }) =>
    priorsOn(metric, priors).map((prior) => estimatorOf(prior, metric)),
  );
  const seen = samples.map(({ configuration }) => configuration);
  return new Encoding(space.dimensions, seen, scale, estimates);
}
