import { InputError, isInputError } from '../errors';
import { suggest } from '../text/suggest';
import {
  type Configuration,
  type Dimension,
  isContinuous,
  levelCount,
  levelOf,
  type Value,
  valueAt,
  valueIn,
} from './dimension';
import { parseExpression, type Scope } from './expression';
import type { SpaceDefinition } from './space';

const MOST_LISTED_VALUES = 20;

/** "1, 2, 4", or the ends when there are many. */
export function describeValues(dimension: Dimension): string {
  const count = levelCount(dimension);
  const shown = (level: number): string => JSON.stringify(valueAt(dimension, level));
  if (isContinuous(dimension)) return `the numbers from ${shown(0)} to ${shown(count - 1)}`;
  if (count > MOST_LISTED_VALUES) return [shown(0), shown(1), '…', shown(count - 1)].join(', ');
  return Array.from({ length: count }, (_, level) => shown(level)).join(', ');
}

export function describeUnknownDimension(name: string, dimensions: readonly Dimension[]): string {
  const names = dimensions.map((dimension) => dimension.name);
  return `there is no dimension "${name}". ${suggest(name, names)}`;
}

/** A sentence for each name in the configuration that is no dimension's. */
export function checkDimensionNames(configuration: Configuration, dimensions: readonly Dimension[]): string[] {
  return Object.keys(configuration)
    .filter((name) => !dimensions.some((dimension) => dimension.name === name))
    .map((name) => describeUnknownDimension(name, dimensions));
}

/** Says what is wrong when the value is not one of the dimension's. */
export function checkValue(dimension: Dimension, value: Value): string | undefined {
  if (levelOf(dimension, value) !== undefined) return undefined;
  return `"${dimension.name}" is never ${JSON.stringify(value)}. Its values are ${describeValues(dimension)}.`;
}

/** Throws an InputError, with every reason, unless the configuration is one of the space's. */
export function checkConfiguration({ dimensions, constraints }: SpaceDefinition, configuration: Configuration): void {
  const scope: Scope = (name) => valueIn(configuration, name);
  const problems = [
    ...checkDimensionNames(configuration, dimensions),
    ...dimensions.flatMap((dimension) => problemWith(dimension, scope) ?? []),
  ];
  if (problems.length > 0) throw new InputError(problems);
  const broken = constraints.filter((constraint) => parseExpression(constraint).evaluate(scope) === false);
  if (broken.length > 0) throw new InputError(broken.map((constraint) => `it breaks the constraint "${constraint}".`));
}

/** `partial`, with the values of `defaults` for the dimensions that it leaves out and that exist beside it. */
export function completeFrom(
  defaults: Configuration,
  partial: Configuration,
  dimensions: readonly Dimension[],
): Configuration {
  const values = new Map(Object.entries(partial));
  const isWanted = ({ name, when }: Dimension): boolean =>
    !values.has(name) && Object.hasOwn(defaults, name) && (when === undefined || holds(when, (key) => values.get(key)));
  // Each value may bring another dimension into being.
  for (let next = dimensions.find(isWanted); next; next = dimensions.find(isWanted)) {
    values.set(next.name, defaults[next.name]);
  }
  const names = dimensions.map(({ name }) => name);
  return Object.fromEntries([...values].sort(([left], [right]) => names.indexOf(left) - names.indexOf(right)));
}

/** A condition that cannot be read does not hold. The checks of the space report it. */
function holds(condition: string, scope: Scope): boolean {
  try {
    return parseExpression(condition).evaluate(scope) === true;
  } catch (error) {
    if (isInputError(error)) return false;
    throw error;
  }
}

function problemWith(dimension: Dimension, scope: Scope): string | undefined {
  const { name, when } = dimension;
  const value = scope(name);
  if (when !== undefined && parseExpression(when).evaluate(scope) !== true) {
    return value === undefined ? undefined : `"${name}" exists only when ${when}. Leave it out.`;
  }
  if (value === undefined) return `"${name}" needs a value: one of ${describeValues(dimension)}.`;
  return checkValue(dimension, value);
}
