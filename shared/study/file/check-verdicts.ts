import { checkConfiguration, describeUnknownDimension, describeValues } from '../../space/check-configuration';
import { configurationKey, levelCount, valueIn } from '../../space/dimension';
import { parseExpression } from '../../space/expression';
import { type Mistake, mistakesOf } from '../mistake';
import type { Study } from '../study';

/** The space's expressions must be sound before this is called. */
export function* checkBaseline({ baseline, space, goal, include, budget }: Study): Iterable<Mistake> {
  if (!baseline) return;
  yield* mistakesOf(['baseline'], () => checkConfiguration(space, baseline));
  const others = include.filter((each) => configurationKey(each) !== configurationKey(baseline)).length;
  if (others === budget.deployments) {
    const message = `takes the whole budget of ${budget.deployments}, and the baseline must be measured too. Raise it`;
    yield { path: ['include'], message };
  }
  for (const [name, fact] of Object.entries(goal?.given ?? {})) {
    const value = valueIn(baseline, name);
    if (value === undefined || value === fact) continue;
    const message = `is ${JSON.stringify(value)}, but the goal is given ${JSON.stringify(fact)}. A gain is measured on the same facts, so make them equal`;
    yield { path: ['baseline', name], message };
  }
}

export function* checkCompare(study: Study): Iterable<Mistake> {
  const { compare, space, budget } = study;
  const { dimensions } = space;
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
  yield* checkBesideCompare(study);
  if (budget.deployments < 2) {
    yield { path: ['budget'], message: 'must be at least 2, since a comparison measures pairs. Raise it' };
  }
}

function* checkBesideCompare({ goal, baseline, budget }: Study): Iterable<Mistake> {
  if (goal) {
    const message =
      'cannot stand beside compare, which gives a verdict and not a recommendation. Remove it, and say "better" under metrics';
    yield { path: ['goal'], message };
  }
  if (baseline) {
    yield {
      path: ['baseline'],
      message: 'cannot stand beside compare, whose first value is already "before". Keep one of them',
    };
  }
  if (budget.targetError !== undefined) {
    yield {
      path: ['budget', 'target_error'],
      message: 'cannot stand beside compare, which stops once it is decided. Remove it',
    };
  }
}

/** The space's expressions must be sound before this is called. */
export function* checkPairs({ compare, space: { dimensions, constraints } }: Study): Iterable<Mistake> {
  if (!compare) return;
  const conditions = [
    ...dimensions.flatMap(({ name, when }) =>
      when === undefined ? [] : { path: ['space', name, 'when'], source: when },
    ),
    ...constraints.map((source, index) => ({ path: ['constraints', index], source })),
  ];
  for (const { path, source } of conditions) {
    if (!parseExpression(source).names.includes(compare.dimension)) continue;
    const message = `must not name "${compare.dimension}", since both halves of a pair have the same other settings. Keep to settings that both can run`;
    yield { path, message };
  }
}
