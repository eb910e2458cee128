import { Random } from '../numerics/random';
import { mean, normalCdf } from '../numerics/statistics';
import type { Configuration } from '../space/dimension';
import type { SpaceDefinition } from '../space/space';
import { isConclusive, type Sample } from '../study/sample';
import { atMost, encodingFor } from './data/observations';
import type { Process } from './gaussian-process/posterior';
import { MAX_TRAINING_ROWS, train } from './gaussian-process/train';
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
