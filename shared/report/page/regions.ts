import type { Condition } from '../../advice/conditions';
import { type Configuration, type Value, valueIn } from '../../space/dimension';
import type { Rule } from '../../study/findings';

type Test = (value: Value | undefined, operand: string) => boolean;

const TESTS: Record<Condition['operator'], Test> = {
  '<=': (value, operand) => Number(value) <= Number(operand),
  '>': (value, operand) => Number(value) > Number(operand),
  '==': (value, operand) => JSON.stringify(value) === operand,
  '!=': (value, operand) => value !== undefined && JSON.stringify(value) !== operand,
  is: (value, operand) => (value !== undefined) === (operand === 'set'),
};

/** The index of the rule whose region holds the configuration, or -1. */
export function regionOf(rules: readonly Rule[], configuration: Configuration): number {
  return rules.findIndex(({ conditions }) => conditions.every((condition) => holds(condition, configuration)));
}

export function regionLetter(index: number): string {
  return String.fromCharCode('A'.charCodeAt(0) + index);
}

function holds(condition: string, configuration: Configuration): boolean {
  const [name, operator, ...operand] = condition.split(' ');
  return TESTS[operator as Condition['operator']](valueIn(configuration, name), operand.join(' '));
}
