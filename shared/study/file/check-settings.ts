import { messageOf } from '../../errors';
import type { Mistake, Path } from '../mistake';
import { mistakeIf } from '../mistake';
import type { Metric, Study } from '../study';

/** Checks the budget against the settings that spend it. */
export function checkBudget({ budget, include, goal, cost, sampler }: Study): Mistake[] {
  const verify = goal?.verify ?? 0;
  const { weights } = sampler;
  return [
    ...mistakeIf(
      include.length > budget.deployments,
      ['include'],
      `lists ${include.length} configurations, but the budget is ${budget.deployments}. Raise it`,
    ),
    ...mistakeIf(
      verify >= budget.deployments,
      ['goal', 'verify'],
      `leaves none of the budget of ${budget.deployments} to explore with. Lower it`,
    ),
    ...mistakeIf(
      budget.cost !== undefined && cost === undefined,
      ['budget', 'cost'],
      'needs an hourly cost to count against. Add cost: to the study',
    ),
    ...mistakeIf(
      weights.cost > 0 && cost === undefined,
      ['sampler', 'weights', 'cost'],
      'needs an hourly cost to weigh. Add cost: to the study',
    ),
    ...mistakeIf(weights.error + weights.size === 0, ['sampler', 'weights'], 'needs error or size above zero'),
  ];
}

/** Two things of one name would hide each other, in an expression, a CSV column or a script's environment. */
export function checkNames({ space, metrics, cost, env, secrets }: Study): Mistake[] {
  const dimensions = space.dimensions.map(({ name }) => name);
  const taken = [...dimensions, 'status', ...(cost === undefined ? [] : ['cost'])];
  return [
    ...mistakeIf(
      cost !== undefined && dimensions.includes('cost'),
      ['space', 'cost'],
      'has the name of the hourly cost. Rename it',
    ),
    ...metrics.flatMap(({ name }) =>
      mistakeIf(taken.includes(name), ['metrics', name], 'has the name of a dimension or of another column. Rename it'),
    ),
    ...Object.keys(env).flatMap((name) =>
      mistakeIf(dimensions.includes(name), ['env', name], 'would hide the dimension of that name. Rename one'),
    ),
    ...secrets.flatMap((name, index) =>
      mistakeIf(
        dimensions.includes(name) || Object.hasOwn(env, name),
        ['secrets', index],
        `"${name}" is also set by the study itself. Keep one`,
      ),
    ),
  ];
}

export function checkMetric({ name, min, max, regex }: Metric): Mistake[] {
  return [
    ...mistakeIf(
      min !== undefined && max !== undefined && min > max,
      ['metrics', name],
      `has min ${min} above max ${max}. Swap them`,
    ),
    ...mistakeIf(
      name === 'wall_s' && regex !== undefined,
      ['metrics', name, 'regex'],
      'cannot apply to wall_s, which Sonde times. Use another name',
    ),
    ...(regex === undefined ? [] : checkRegex(regex, ['metrics', name, 'regex'])),
  ];
}

function checkRegex(regex: string, path: Path): Mistake[] {
  try {
    // The empty first choice always matches, which shows the number of groups without running the user's pattern.
    const groups = (new RegExp(`|${new RegExp(regex).source}`).exec('') as RegExpExecArray).length - 1;
    return mistakeIf(groups === 0, path, 'needs brackets around the value, as in "tps = ([0-9.]+)"');
  } catch (error) {
    return [{ path, message: messageOf(error) }];
  }
}

export function checkFiles({ files = [] }: Study): Mistake[] {
  return files.flatMap((file, index) =>
    mistakeIf(
      file.startsWith('/') || file.split('/').includes('..'),
      ['files', index],
      `must be inside the study's folder, and "${file}" is not`,
    ),
  );
}
