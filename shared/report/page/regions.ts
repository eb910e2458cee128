import type { Rule } from '../../contracts/findings';
import { type Configuration, valueIn } from '../../space/dimension';
import { parseExpression } from '../../space/expression';

/** The one kind of condition that is not an expression. */
const PRESENCE = /^(\S+) is (not )?set$/;

/** Finds the index of the rule whose region holds a configuration, or -1. */
export function regionFinder(rules: readonly Rule[]): (configuration: Configuration) => number {
  const regions = rules.map(({ conditions }) => conditions.map(testOf));
  return (configuration) => regions.findIndex((tests) => tests.every((holds) => holds(configuration)));
}

export function regionLetter(index: number): string {
  return String.fromCharCode('A'.charCodeAt(0) + index);
}

function testOf(condition: string): (configuration: Configuration) => boolean {
  const presence = PRESENCE.exec(condition);
  if (presence) return (configuration) => Object.hasOwn(configuration, presence[1]) === !presence[2];
  const { evaluate } = parseExpression(condition);
  return (configuration) => evaluate((name) => valueIn(configuration, name)) === true;
}
