import { evenlyChosen } from '../numerics/vectors';
import { type Configuration, type Dimension, isNumeric, type Value, valueIn } from '../space/dimension';

const MOST_THRESHOLDS = 24;

type Operator = '<=' | '>' | '==' | '!=' | 'is';

/** A test of one dimension, in the words of the expression language where it has them. */
export interface Condition {
  readonly dimension: string;
  readonly operator: Operator;
  readonly text: string;
  holds(configuration: Configuration): boolean;
}

/** The ways in which one dimension divides the configurations in two. */
export function cutsOf(dimension: Dimension, configurations: readonly Configuration[]): [Condition, Condition][] {
  const { name } = dimension;
  const values = [...new Set(configurations.map((configuration) => valueIn(configuration, name)))];
  if (values.length < 2) return [];
  const condition = (operator: Operator, operand: string, test: (value?: Value) => boolean): Condition => ({
    dimension: name,
    operator,
    text: `${name} ${operator} ${operand}`,
    holds: (configuration) => test(valueIn(configuration, name)),
  });
  if (values.includes(undefined)) {
    const isSet = condition('is', 'set', (value) => value !== undefined);
    return [[isSet, condition('is', 'not set', (value) => value === undefined)]];
  }
  if (isNumeric(dimension)) {
    const ascending = (values as number[]).sort((left, right) => left - right);
    return evenlyChosen(ascending.slice(0, -1), MOST_THRESHOLDS).map((limit) => [
      condition('<=', String(limit), (value) => Number(value) <= limit),
      condition('>', String(limit), (value) => Number(value) > limit),
    ]);
  }
  const equal = (wanted?: Value): Condition => condition('==', JSON.stringify(wanted), (value) => value === wanted);
  if (values.length === 2) return [[equal(values[0]), equal(values[1])]];
  return values.map((one) => [equal(one), condition('!=', JSON.stringify(one), (value) => value !== one)]);
}

/** The texts of conditions that narrow one after another, less those that a later one implies. */
export function describeConditions(conditions: readonly Condition[]): string[] {
  const implies = (later: Condition, { dimension, operator }: Condition): boolean =>
    later.dimension === dimension &&
    (operator === 'is' || later.operator === '==' || (later.operator === operator && operator !== '!='));
  const placeOf = ({ dimension }: Condition): number => conditions.findIndex((each) => each.dimension === dimension);
  return conditions
    .filter((condition, index) => !conditions.slice(index + 1).some((later) => implies(later, condition)))
    .sort((left, right) => placeOf(left) - placeOf(right) || right.operator.localeCompare(left.operator))
    .map(({ text }) => text);
}
