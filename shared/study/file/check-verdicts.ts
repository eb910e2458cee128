import { checkConfiguration, describeUnknownDimension, describeValues } from '../../space/check-configuration';
import { levelCount, valueIn } from '../../space/dimension';
import { type Mistake, mistakesOf } from '../mistake';
import type { Study } from '../study';

/** The space's expressions must be sound before this is called. */
export function* checkBaseline({ baseline, space, goal }: Study): Iterable<Mistake> {
  if (!baseline) return;
  yield* mistakesOf(['baseline'], () => checkConfiguration(space, baseline));
  for (const [name, fact] of Object.entries(goal?.given ?? {})) {
    const value = valueIn(baseline, name);
    if (value === undefined || value === fact) continue;
    const message = `is ${JSON.stringify(value)}, but the goal is given ${JSON.stringify(fact)}. A gain is measured on the same facts, so make them equal`;
    yield { path: ['baseline', name], message };
  }
}

export function* checkCompare({ compare, space: { dimensions }, budget }: Study): Iterable<Mistake> {
  if (!compare) return;
  const path = ['compare'];
  const dimension = dimensions.find(({ name }) => name === compare.dimension);
  if (!dimension) {
    yield { path, message: describeUnknownDimension(compare.dimension, dimensions) };
  } else if (levelCount(dimension) !== 2) {
    const message = `"${dimension.name}" needs exactly two values, before and after, but has ${describeValues(dimension)}. List two`;
    yield { path, message };
  } else if (dimension.when !== undefined) {
    yield { path, message: `"${dimension.name}" must exist in every configuration. Remove its "when"` };
  }
  if (budget.deployments < 2) {
    yield { path: ['budget'], message: 'must be at least 2, since a comparison measures pairs. Raise it' };
  }
}
