import { Random } from '../numerics/random';
import { deviation, extent, mean, sum } from '../numerics/statistics';
import { dot, evenlyChosen } from '../numerics/vectors';
import { type Configuration, type Dimension, valueAt, valueIn } from '../space/dimension';
import { Encoding, featuresOf } from '../space/encoding';
import type { Sample } from '../study/sample';
import { hasValue, type Observations, observe } from './data/observations';
import { type Target, toScale } from './data/target';
import { Posterior } from './gaussian-process/posterior';
import { train } from './gaussian-process/train';
import type { Model } from './model';
import { fitScalingLaws, type Place, type ScalingLaw } from './scaling-law';

// The constants from here to the blank line are tuned by `npm run bench:tuning -- DIR --only extrapolation`.
/** The tangent is taken over this share of the measured range. */
const TANGENT_SPAN = 0.15;
/** Where the best law's error is this many times the Gaussian process's, the laws and the tangent count alike. */
const EVEN_ERROR_RATIO = 1.4;
const ERROR_RATIO_POWER = 3;
/** No law is exact, so its samples are not independent evidence. Each counts as half, and all as this many at most. */
const MOST_EVIDENCE = 20;
/** The deviation of a power beyond the samples from what they show, however well they fit. */
const UNSEEN_CHANGE = 0.15;

/** This bounds the time that a question takes. */
const MOST_FITTED = 400;
const FIT_STEPS = 25;
/** Keeps a perfect fit from dividing by zero. */
const LEAST_ERROR = 1e-4;

/** What is added to a metric, on the scale of its model, when one dimension moves beyond the samples. */
export interface Step {
  readonly change: number;
  readonly variance: number;
}

/**
 * How one metric goes on beyond one end of a dimension. It is a weighted mean of several scaling laws and of the
 * tangent to a Gaussian process, which takes over where no law describes the samples.
 */
export class Growth {
  private readonly positionOf: (value: number) => number;
  private readonly valueAt: (position: number) => number;
  private readonly stride: number;
  private readonly isLog: boolean;
  private readonly encoding: Encoding;
  private readonly posterior: Posterior;
  private readonly target: Target;
  private readonly placeOf: (configuration: Configuration) => Place;
  private readonly laws: readonly ScalingLaw[];
  /** Of the tangent, and then of each law. */
  private readonly weights: readonly number[];
  /** The same, more even, for the interval: a law that fits a little worse may still be the true one. */
  private readonly spreadWeights: readonly number[];
  /** Of the slope by position. */
  private readonly slopeVariance: number;

  /** The dimension must have run with two values or more. */
  constructor(
    { samples: all, space, fits }: Model,
    metric: string,
    private readonly dimension: Dimension,
    private readonly side: 'below' | 'above',
  ) {
    const { name } = dimension;
    const numberIn = (configuration: Configuration): number => valueIn(configuration, name) as number;
    const ran = all.filter((sample) => hasValue(sample, metric) && numberIn(sample.configuration) !== undefined);
    const samples = spreadOver(ran, name);
    const configurations = samples.map(({ configuration }) => configuration);
    const values = [...new Set(configurations.map(numberIn))].sort((left, right) => left - right);
    const [low, high] = extent(values);
    const gap = (high - low) / (values.length - 1);
    // The inverse hyperbolic sine is a logarithm that also takes zero and what lies below.
    const isPositive = Math.min(low, valueAt(dimension, 0) as number) > 0;
    this.positionOf = isPositive ? Math.log : (value) => Math.asinh(value / gap);
    this.valueAt = isPositive ? Math.exp : (position) => gap * Math.sinh(position);
    this.stride = TANGENT_SPAN * (this.positionOf(high) - this.positionOf(low));

    const others = space.dimensions.filter((each) => each !== dimension);
    const { scale } = fits[metric].target;
    this.isLog = scale === 'log';
    this.encoding = new Encoding([{ name, kind: 'numbers', values }, ...others], configurations, 'log');
    const { data, target, values: measured } = observe(samples, metric, this.encoding, scale) as Observations;
    const { process, residuals } = train(data, { maxSteps: FIT_STEPS });
    this.posterior = new Posterior(process, data.columns);
    this.target = target;

    const rest = new Encoding(others, configurations, 'log');
    const featuresAt = (configuration: Configuration): number[] => featuresOf(rest.columns, rest.encode(configuration));
    const features = configurations.map(featuresAt);
    const centres = features[0].map((_, index) => mean(features.map((row) => row[index])));
    const origin = this.positionOf(side === 'above' ? high : low);
    this.placeOf = (configuration) => ({
      position: this.positionOf(numberIn(configuration)) - origin,
      others: featuresAt(configuration).map((feature, index) => feature - centres[index]),
    });
    const places = configurations.map(this.placeOf);
    const error = target.spread * Math.max(mean(residuals.map(Math.abs)), LEAST_ERROR);
    const scaled = measured.map((value) => toScale(scale, value));
    this.laws = this.isLog ? fitScalingLaws(places, scaled) : [];
    this.weights = weightsOf(this.laws, error, samples.length);
    this.spreadWeights = this.weights.map((weight) => Math.sqrt(weight) / sum(this.weights.map(Math.sqrt)));
    this.slopeVariance =
      (error / deviation(places.map(({ position }) => position))) ** 2 / samples.length +
      (UNSEEN_CHANGE * (this.isLog ? 1 : target.spread)) ** 2;
  }

  /** From each of the `edges` to the same configuration with the dimension at its entry of `values`. */
  steps(edges: readonly Configuration[], values: readonly number[]): Step[] {
    const { name } = this.dimension;
    const back = this.side === 'above' ? -this.stride : this.stride;
    const starts = edges.map((edge) => edge[name] as number);
    const befores = starts.map((start) => this.valueAt(this.positionOf(start) + back));
    const [atStart, atBefore] = [starts, befores].map((numbers) =>
      this.posterior.means(edges.map((edge, row) => this.encoding.encode({ ...edge, [name]: numbers[row] }))),
    );
    return edges.map((edge, row) => {
      const distance = this.positionOf(values[row]) - this.positionOf(starts[row]);
      // A metric that can be zero or less follows no power, and goes on in a straight line.
      const strides = this.isLog ? -distance / back : (values[row] - starts[row]) / (starts[row] - befores[row]);
      const tangent = this.target.spread * (atStart[row] - atBefore[row]) * strides;
      const from = this.placeOf(edge);
      const to = { ...from, position: from.position + distance };
      const changes = [tangent, ...this.laws.map((law) => law.at(to) - law.at(from))];
      const change = dot(this.weights, changes);
      const squares = changes.map((each) => (each - change) ** 2);
      const disagreement = this.isLog ? dot(this.spreadWeights, squares) : (tangent / 2) ** 2;
      return { change, variance: disagreement + this.slopeVariance * distance ** 2 };
    });
  }
}

/** At most `MOST_FITTED` of the samples, among them one at each end of the dimension. */
function spreadOver(samples: readonly Sample[], name: string): readonly Sample[] {
  if (samples.length <= MOST_FITTED) return samples;
  const ascending = new Random(0, 'growth')
    .shuffle([...samples])
    .sort((left, right) => Number(left.configuration[name]) - Number(right.configuration[name]));
  return evenlyChosen(ascending, MOST_FITTED);
}

/** `error` is the mean held-out error of the Gaussian process. */
function weightsOf(laws: readonly ScalingLaw[], error: number, sampleCount: number): number[] {
  if (laws.length === 0) return [1];
  const ratio = Math.min(...laws.map((law) => law.error)) / error;
  const ofTangent = 1 / (1 + (EVEN_ERROR_RATIO / ratio) ** ERROR_RATIO_POWER);
  const temperature = Math.max(2, sampleCount / MOST_EVIDENCE) * Math.max(1, ratio ** 2);
  const least = Math.min(...laws.map(({ loss }) => loss));
  const odds = laws.map(({ loss }) => Math.exp((least - loss) / temperature));
  return [ofTangent, ...odds.map((each) => ((1 - ofTangent) * each) / sum(odds))];
}
