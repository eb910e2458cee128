import { Random } from '../numerics/random';
import { mean, normalCdf } from '../numerics/statistics';
import type { Configuration } from '../space/dimension';
import type { SpaceDefinition } from '../space/space';
import { MOST_STARTS } from '../study/budget';
import { isConclusive, type Sample } from '../study/sample';
import { atMost, encodingFor } from './data/observations';
import { chanceOfBeingInside, type FailingPart, findFailingParts } from './failure-search';
import type { Process } from './gaussian-process/posterior';
import { MAX_TRAINING_ROWS, train } from './gaussian-process/train';
import { forest } from './regressors/forest';
import { gaussianProcess } from './regressors/gaussian-process';
import { uncertaintiesOf } from './regressors/regressor';

/** A Gaussian process fitted to 1 for `ok` and -1 for the rest (least-squares classification). */
export interface FeasibilityModel {
  /** The mean of those labels, which the process is fitted about. */
  readonly centre: number;
  readonly process: Process;
}

/** The chance that a deployment of each configuration ends `ok`. */
export type Feasibility = (configurations: readonly Configuration[]) => number[];

/** A part of the space lowers the chance long before it is sure enough to be named. */
const MOST_LUCK = 0.5;
/** A few samples miss whole areas that fail, so the overall rate of running weighs as much as this many. */
const DOUBT_SAMPLES = 2;
const LABEL_STEPS = 25;
/** Without some noise, a boundary's step would be fitted by lengths so short that nothing is known between samples. */
const LABEL_NOISE = 0.1;

/** Undefined unless some deployments ended `ok` and some did not. */
export function fitFeasibility(space: SpaceDefinition, samples: readonly Sample[]): FeasibilityModel | undefined {
  const conclusive = samples.filter(isConclusive);
  const labels = conclusive.map(({ status }) => (status === 'ok' ? 1 : -1));
  if (new Set(labels).size < 2) return undefined;
  const encoding = encodingFor(space, samples, 'log');
  const centre = mean(labels);
  const data = {
    columns: encoding.columns,
    rows: conclusive.map(({ configuration }) => encoding.encode(configuration)),
    targets: labels.map((label) => label - centre),
    noises: labels.map(() => LABEL_NOISE),
  };
  const options = { maxSteps: LABEL_STEPS, trustsAll: true };
  return { centre, process: train(atMost(MAX_TRAINING_ROWS, data, new Random(0)), options).process };
}

export function feasibilityOf(
  space: SpaceDefinition,
  samples: readonly Sample[],
  model: FeasibilityModel | undefined,
): Feasibility {
  if (!model) {
    const conclusive = samples.filter(isConclusive);
    // When all have failed, Laplace's rule of succession.
    const chance = conclusive.every(({ status }) => status === 'ok') ? 1 : 1 / (conclusive.length + 2);
    return (configurations) => configurations.map(() => chance);
  }
  const encoding = encodingFor(space, samples, 'log');
  const fitted = gaussianProcess.load(model.process, encoding.columns);
  return (configurations) => {
    const rows = configurations.map((configuration) => encoding.encode(configuration));
    const means = fitted.means(rows);
    return uncertaintiesOf(fitted, rows).map(({ variance, noise }, row) =>
      normalCdf((model.centre + means[row]) / Math.sqrt(variance + noise)),
    );
  };
}

/**
 * The chance that users are given, and that advice goes by. A smooth process is often sure of itself just inside a
 * corner that fails, such as one engine with a small heap. Trees find such corners, so it is the mean of the two, and
 * never more than the samples allow in a part of the space that was seen to fail.
 */
export function calibratedFeasibilityOf(
  space: SpaceDefinition,
  samples: readonly Sample[],
  model: FeasibilityModel | undefined,
): Feasibility {
  const smooth = feasibilityOf(space, samples, model);
  const ceiling = ceilingOf(space, samples);
  if (!model) return (configurations) => smooth(configurations).map((chance) => Math.min(chance, ceiling));
  const encoding = encodingFor(space, samples, 'log');
  const random = new Random(0, 'feasibility');
  const known = random.sample(samples.filter(isConclusive), MAX_TRAINING_ROWS);
  const data = {
    columns: encoding.columns,
    rows: known.map(({ configuration }) => encoding.encode(configuration)),
    targets: known.map(({ status }) => Number(status === 'ok')),
    noises: known.map(() => 0),
  };
  const trees = forest.load(forest.fit(data, random), encoding.columns);
  const parts = findFailingParts(space, samples, MOST_LUCK);
  const overall = mean(data.targets);
  const trust = known.length / (known.length + DOUBT_SAMPLES);
  return (configurations) => {
    const votes = trees.means(configurations.map((configuration) => encoding.encode(configuration)));
    return smooth(configurations).map((chance, row) => {
      const learned = (trust * (chance + votes[row])) / 2 + (1 - trust) * overall;
      return Math.min(learned, ceiling, ...parts.map((part) => chanceBy(part, configurations[row])));
    });
  };
}

/**
 * Among far more dimensions than samples, a failure or two do not show their cause, and each further one halves the
 * suspects. Until it is known, any configuration may fail as often as the first samples did. `npm run bench:verdicts`
 * checks it.
 */
function ceilingOf({ dimensions }: SpaceDefinition, samples: readonly Sample[]): number {
  const fails = samples.filter(isConclusive).map(({ status }) => status !== 'ok');
  if (dimensions.length <= Math.max(2 * fails.length, MOST_STARTS)) return 1;
  const [first, blind] = [fails.indexOf(true), Math.min(fails.length, MOST_STARTS)];
  // Laplace's rule of succession.
  const rate = first < 0 ? 1 / (blind + 2) : 2 / (Math.min(first, blind) + 3);
  return 1 - rate / 2 ** Math.max(0, fails.filter(Boolean).length - 1);
}

/** Inside the part, Laplace's rule of succession, unless the part is mere luck. */
function chanceBy(part: FailingPart, configuration: Configuration): number {
  const { ran, deployed, luck } = part;
  return 1 - (1 - luck) * chanceOfBeingInside(part, configuration) * (1 - (ran + 1) / (deployed + 2));
}
