import jsep from 'jsep';
import { InputError, messageOf } from '../errors';
import { suggest } from '../text/suggest';
import type { Value } from './dimension';
import { ARITHMETIC, EQUALITIES, FUNCTIONS, ORDERINGS } from './operators';

export const MAX_EXPRESSION_LENGTH = 2000;

export type Syntax =
  | { readonly kind: 'literal'; readonly value: Value }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'negate' | 'not'; readonly operands: readonly [Syntax] }
  | { readonly kind: 'and' | 'or'; readonly operands: readonly [Syntax, Syntax] }
  | {
      readonly kind: 'arithmetic' | 'ordering' | 'equality';
      readonly operator: string;
      readonly operands: readonly [Syntax, Syntax];
    }
  | { readonly kind: 'choice'; readonly operands: readonly [Syntax, Syntax, Syntax] }
  | { readonly kind: 'call'; readonly name: string; readonly operands: readonly Syntax[] };

const GRAMMAR = 'Use names, numbers, quoted text, + - * / % **, < <= > >= == !=, && || !, ?: and brackets.';

/** The one name with a dot in it: how a goal refers to a metric of the baseline. */
export function baselineName(metric: string): string {
  return `baseline.${metric}`;
}

/** Throws an InputError that quotes the expression. */
export function parseSyntax(source: string): Syntax {
  if (source.length > MAX_EXPRESSION_LENGTH) {
    throw new InputError(
      `an expression may have ${MAX_EXPRESSION_LENGTH} characters, and this has ${source.length}. Split it.`,
    );
  }
  try {
    return translate(jsep(source) as jsep.CoreExpression);
  } catch (error) {
    const hint = /[^=!<>]=[^=]/.test(source) ? ' To compare, write ==.' : '';
    throw new InputError(`cannot read "${source}": ${messageOf(error).replace(/([^.?])$/, '$1.')}${hint}`);
  }
}

function translate(node: jsep.CoreExpression): Syntax {
  const child = (operand: jsep.Expression): Syntax => translate(operand as jsep.CoreExpression);
  switch (node.type) {
    case 'Literal':
      if (node.value === null || typeof node.value === 'object') break;
      return { kind: 'literal', value: node.value };
    case 'Identifier':
      return { kind: 'name', name: node.name };
    case 'MemberExpression':
      if (node.computed || node.object.name !== 'baseline') break;
      return { kind: 'name', name: baselineName(String(node.property.name)) };
    case 'UnaryExpression':
      if (node.operator !== '-' && node.operator !== '!') break;
      return { kind: node.operator === '-' ? 'negate' : 'not', operands: [child(node.argument)] };
    case 'BinaryExpression':
      return binary(node.operator, [child(node.left), child(node.right)]);
    case 'ConditionalExpression':
      return { kind: 'choice', operands: [child(node.test), child(node.consequent), child(node.alternate)] };
    case 'CallExpression':
      if (node.callee.type !== 'Identifier') break;
      return call((node.callee as jsep.Identifier).name, node.arguments.map(child));
  }
  throw new Error(GRAMMAR);
}

function binary(operator: string, operands: [Syntax, Syntax]): Syntax {
  if (operator === '&&') return { kind: 'and', operands };
  if (operator === '||') return { kind: 'or', operands };
  // People disagree on what -x ** 2 means, and the parser keeps no brackets to settle it.
  if (operator === '**' && operands[0].kind === 'negate') throw new Error('write -(x ** y) or pow(-x, y).');
  if (ARITHMETIC.has(operator)) return { kind: 'arithmetic', operator, operands };
  if (ORDERINGS.has(operator)) return { kind: 'ordering', operator, operands };
  if (EQUALITIES.has(operator)) return { kind: 'equality', operator, operands };
  throw new Error(`there is no operator ${operator}. ${GRAMMAR}`);
}

function call(name: string, operands: Syntax[]): Syntax {
  const arity = FUNCTIONS.get(name)?.arity;
  if (arity === undefined) throw new Error(`unknown function "${name}". ${suggest(name, [...FUNCTIONS.keys()])}`);
  if (arity === 'any' ? operands.length === 0 : operands.length !== arity) {
    throw new Error(`${name} takes ${arity === 'any' ? 'at least 1' : arity} in its brackets, not ${operands.length}.`);
  }
  return { kind: 'call', name, operands };
}
