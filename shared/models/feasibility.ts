import type { Sample } from '../contracts/sample';
import { Random } from '../numerics/random';
import type { Configuration } from '../space/dimension';
import type { SpaceDefinition } from '../space/space';
import { encodingFor } from './observations';
import { forest } from './regressors/forest';
import type { Shape } from './shape';
import type { Tree } from './tree';

export type FeasibilityModel = Tree<number>[];

/** The chance that a deployment of each configuration ends `ok`. */
export type Feasibility = (configurations: readonly Configuration[]) => number[];

export const feasibilityShape: Shape = forest.shape;

/** A transient failure says nothing about its configuration. */
export function isVerdict(sample: Sample): boolean {
  return sample.status === 'ok' || !sample.failure?.isTransient;
}

/** Undefined unless some deployments ended `ok` and some did not. */
export function fitFeasibility(space: SpaceDefinition, samples: readonly Sample[]): FeasibilityModel | undefined {
  const verdicts = samples.filter(isVerdict);
  const targets = verdicts.map(({ status }) => (status === 'ok' ? 1 : 0));
  if (new Set(targets).size < 2) return undefined;
  const encoding = encodingFor(space, samples, 'log');
  const rows = verdicts.map(({ configuration }) => encoding.encode(configuration));
  return forest.fit({ columns: encoding.columns, rows, targets, noises: targets.map(() => 0) }, new Random(0));
}

export function feasibilityOf(
  space: SpaceDefinition,
  samples: readonly Sample[],
  model: FeasibilityModel | undefined,
): Feasibility {
  if (!model) {
    const hasOnlyFailed = samples.some(isVerdict) && samples.every(({ status }) => status !== 'ok');
    return (configurations) => configurations.map(() => (hasOnlyFailed ? 1 / (samples.length + 2) : 1));
  }
  const encoding = encodingFor(space, samples, 'log');
  const surface = forest.load(model, encoding.columns);
  return (configurations) => surface.means(configurations.map((configuration) => encoding.encode(configuration)));
}
