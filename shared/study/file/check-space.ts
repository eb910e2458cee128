import { InputError } from '../../errors';
import { LIMITS } from '../../limits';
import { Random } from '../../numerics/random';
import { wholeBox } from '../../space/box';
import { checkConfiguration, describeUnknownDimension } from '../../space/check-configuration';
import { checkExpression, type ValueType, vocabularyOf } from '../../space/check-expression';
import {
  type Configuration,
  configurationKey,
  describeConfiguration,
  hasLevelFor,
  levelOf,
  valueAt,
  valueIn,
} from '../../space/dimension';
import { evaluateNumber, parseExpression } from '../../space/expression';
import { conditionRules, constraintRule } from '../../space/rules';
import { EFFORT, isRefuted } from '../../space/search';
import { Space, type SpaceDefinition } from '../../space/space';
import { fieldsOf } from '../hosts/fields';
import { layOut } from '../layout';
import { type Mistake, mistakesOf, type Path } from '../mistake';
import type { Study } from '../study';
import { checkBaseline, checkPairs } from './check-verdicts';

/** Of a large space, how many configurations a cost, a replica count or a host's field is tried on. */
const TRIAL_CONFIGURATIONS = 2000;
/** Each constraint that is suspected of emptying the space takes two searches. */
const MOST_SUSPECTS = 30;

/** An expression for a number, and the numbers that make sense there. */
interface Quantity {
  readonly path: Path;
  readonly source: string;
  readonly rule: string;
  readonly allows: (value: number) => boolean;
}

/** Checks the space, and every expression and configuration that names its dimensions. */
export function* checkSpace(study: Study): Iterable<Mistake> {
  const { dimensions, constraints } = study.space;
  if (dimensions.length === 0 || dimensions.length > LIMITS.dimensions) {
    yield { path: ['space'], message: `needs from 1 to ${LIMITS.dimensions} dimensions, and has ${dimensions.length}` };
    return;
  }
  const vocabulary = vocabularyOf(dimensions);
  const typed = (path: Path, source: string | undefined, type: ValueType): Mistake[] =>
    source === undefined ? [] : mistakesOf(path, () => checkExpression(source, vocabulary, type));
  const badExpressions = [
    ...dimensions.flatMap(({ name, when }) => typed(['space', name, 'when'], when, 'condition')),
    ...constraints.flatMap((constraint, index) => typed(['constraints', index], constraint, 'condition')),
  ];
  const { mistakes: badSpace, trials } =
    badExpressions.length > 0 ? { mistakes: badExpressions, trials: [] } : trySpace(study);
  yield* badSpace;
  const badQuantities = [...quantitiesOf(study)].flatMap((quantity) => {
    const mistakes = typed(quantity.path, quantity.source, 'number');
    return mistakes.length > 0 ? mistakes : mistakesOf(quantity.path, () => tryQuantity(quantity, trials));
  });
  yield* badQuantities.length > 0 ? badQuantities : mistakesOf(['components'], () => tryLayouts(study, trials));
  for (const { path, field } of fieldsOf(study.hosts, ['hosts'])) {
    if (!('from' in field) || vocabulary.has(field.from)) continue;
    yield { path, message: describeUnknownDimension(field.from, dimensions) };
  }
  if (badExpressions.length > 0) return;
  yield* checkPairs(study);
  const badBaseline = [...checkBaseline(study)];
  // Included configurations take values from the baseline, and would repeat its mistakes.
  yield* badBaseline.length > 0 ? badBaseline : checkIncluded(study);
  yield* checkNamedValues(study);
}

/** Some configurations of the space, or why there are none. */
function trySpace({ space: definition, include, baseline }: Study): { mistakes: Mistake[]; trials: Configuration[] } {
  let trials: Configuration[] = [];
  let isEmpty = false;
  const cycle = mistakesOf(['space'], () => {
    const space = new Space(definition, baseline ? [...include, baseline] : include);
    trials = space.draw(new Random(0), TRIAL_CONFIGURATIONS).map((point) => space.configurationAt(point));
    isEmpty = trials.length === 0 && space.size().isExact;
  });
  if (cycle.length > 0 || trials.length > 0) return { mistakes: cycle, trials };
  if (isEmpty) return { mistakes: explainEmptySpace(definition), trials };
  const message =
    'could not tell whether any configuration meets these, since the search reached its limit. ' +
    'List one that does under "include", or narrow the ranges';
  return { mistakes: [{ path: ['constraints'], message }], trials };
}

/** Of a space that is proved empty: the constraints that nothing meets alone, or else a few that clash. */
function explainEmptySpace({ dimensions, constraints }: SpaceDefinition): Mistake[] {
  const conditions = conditionRules(dimensions);
  const all = constraints.map((source, index) => ({ source, index, rule: constraintRule(dimensions, source) }));
  const suspects = all.slice(0, MOST_SUSPECTS);
  const clash = (some: typeof all): boolean =>
    isRefuted([...conditions, ...some.map(({ rule }) => rule)], wholeBox(dimensions), EFFORT / suspects.length);
  const alone = suspects.filter((suspect) => clash([suspect]));
  const clashing = (): typeof all =>
    suspects.reduce((kept, suspect) => {
      const without = kept.filter((other) => other !== suspect);
      return clash(without) ? without : kept;
    }, all);
  const culprits = alone.length > 0 ? alone : clashing();
  if (alone.length > 0 || culprits.length === 1) {
    return culprits.map(({ source, index }) => ({
      path: ['constraints', index],
      message: `no configuration meets "${source}". Loosen it, or widen the space`,
    }));
  }
  const named =
    culprits.length > MOST_SUSPECTS ? 'all of these' : `"${culprits.map(({ source }) => source).join('" and "')}"`;
  return [{ path: ['constraints'], message: `no configuration meets ${named} together. Loosen one` }];
}

function* quantitiesOf({ cost, components, hosts }: Study): Iterable<Quantity> {
  for (const { name, replicas } of components) {
    const rule = `a whole number from 0 to ${LIMITS.replicas}`;
    const allows = (count: number): boolean => Number.isInteger(count) && count >= 0 && count <= LIMITS.replicas;
    yield { path: ['components', name, 'replicas'], source: replicas, rule, allows };
  }
  if (cost !== undefined) yield { path: ['cost'], source: cost, rule: 'zero or more', allows: (hourly) => hourly >= 0 };
  for (const { path, field } of fieldsOf(hosts, ['hosts'])) {
    if ('expression' in field) yield { path, source: field.expression, rule: 'above zero', allows: (size) => size > 0 };
  }
}

function tryQuantity({ source, rule, allows }: Quantity, trials: readonly Configuration[]): void {
  const expression = parseExpression(source);
  for (const configuration of trials) {
    const value = evaluateNumber(expression, configuration);
    if (Number.isFinite(value) && allows(value)) continue;
    const where = expression.names.length > 0 ? ` at ${describeConfiguration(configuration)}` : '';
    throw new InputError(`must be ${rule}, but "${source}" comes to ${value}${where}.`);
  }
}

function tryLayouts({ components }: Study, trials: readonly Configuration[]): void {
  const counts = components.map(({ replicas }) => parseExpression(replicas));
  const byShape = new Map(trials.map((trial) => [String(counts.map((count) => evaluateNumber(count, trial))), trial]));
  for (const configuration of byShape.values()) layOut(components, configuration);
}

/** Two numbers in one cell of a continuous range would both be deployed as one of them. */
function* checkNamedValues({ space, baseline = {}, include }: Study): Iterable<Mistake> {
  for (const [index, configuration] of [baseline, ...include].entries()) {
    for (const dimension of space.dimensions) {
      const value = valueIn(configuration, dimension.name);
      if (value === undefined || hasLevelFor(dimension, value)) continue;
      const level = levelOf(dimension, value);
      if (level === undefined) continue;
      const message = `${value} is too near to ${valueAt(dimension, level)} to tell them apart in so wide a range. Narrow the range, or use one of the two`;
      yield { path: [...(index === 0 ? ['baseline'] : ['include', index - 1]), dimension.name], message };
    }
  }
}

function checkIncluded({ include, space }: Study): Mistake[] {
  const keys = include.map(configurationKey);
  return include.flatMap((configuration, index) =>
    keys.indexOf(keys[index]) < index
      ? [{ path: ['include', index], message: 'is listed twice. To measure it more often, raise repeats' }]
      : mistakesOf(['include', index], () => checkConfiguration(space, configuration)),
  );
}
