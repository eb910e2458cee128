import type { Value } from './dimension';
import { ARITHMETIC, EQUALITIES, FUNCTIONS, ORDERINGS } from './operators';
import { parseSyntax, type Syntax } from './syntax';

/** Undefined for a name without a value, such as an inactive dimension. */
export type Scope = (name: string) => Value | undefined;

const OPERATORS = new Map<string, Operation>([...ARITHMETIC, ...ORDERINGS, ...EQUALITIES]);

type Evaluator = (scope: Scope) => Value | undefined;

/** The one small language of constraints, conditions, costs, goals and hosts' numeric fields. */
export interface Expression {
  readonly source: string;
  readonly syntax: Syntax;
  readonly names: readonly string[];
  /** How many names, values and operations it has. */
  readonly size: number;
  /** Undefined when the answer depends on a name without a value (Kleene's three-valued logic). */
  readonly evaluate: Evaluator;
}

/** Throws an InputError on bad syntax. `checkExpression` checks names and types. */
export function parseExpression(source: string): Expression {
  const syntax = parseSyntax(source);
  const nodes = nodesOf(syntax);
  const names = nodes.filter((node) => node.kind === 'name').map(({ name }) => name);
  return { source, syntax, names: [...new Set(names)], size: nodes.length, evaluate: compile(syntax) };
}

/** A quantity such as a cost, to which an inactive dimension adds nothing. */
export function evaluateNumber(expression: Expression, values: Readonly<Record<string, Value>>): number {
  return Number(expression.evaluate((name) => (Object.hasOwn(values, name) ? values[name] : 0)));
}

/** The syntax and all that is in it, from left to right. */
export function nodesOf(syntax: Syntax, nodes: Syntax[] = []): Syntax[] {
  nodes.push(syntax);
  if ('operands' in syntax) for (const operand of syntax.operands) nodesOf(operand, nodes);
  return nodes;
}

export function compile(syntax: Syntax): Evaluator {
  if (syntax.kind === 'literal') return () => syntax.value;
  if (syntax.kind === 'name') return (scope) => scope(syntax.name);
  const operands = syntax.operands.map(compile);
  const [first, second, third] = operands;
  switch (syntax.kind) {
    case 'negate':
      return strict(operands, (value: number) => -value);
    case 'not':
      return strict(operands, (value: boolean) => !value);
    case 'and':
    case 'or':
      return decidedBy(syntax.kind === 'or', first, second);
    case 'choice':
      return (scope) => (first(scope) ? second(scope) : third(scope));
    case 'call':
      return strict(operands, FUNCTIONS.get(syntax.name)?.apply as Operation);
    default:
      return strict(operands, OPERATORS.get(syntax.operator) as Operation);
  }
}

type Operation = (...values: never[]) => Value;

function strict(operands: readonly Evaluator[], operation: Operation): Evaluator {
  if (operands.length === 2) {
    // Nearly every operation has two, and constraints are evaluated millions of times.
    const [left, right] = operands;
    return (scope) => {
      const first = left(scope);
      const second = right(scope);
      return first === undefined || second === undefined ? undefined : operation(first as never, second as never);
    };
  }
  return (scope) => {
    const values = operands.map((operand) => operand(scope));
    return values.includes(undefined) ? undefined : operation(...(values as never[]));
  };
}

function decidedBy(decisive: boolean, left: Evaluator, right: Evaluator): Evaluator {
  return (scope) => {
    const first = left(scope);
    if (first !== undefined && Boolean(first) === decisive) return decisive;
    const second = right(scope);
    if (second !== undefined && Boolean(second) === decisive) return decisive;
    return first === undefined || second === undefined ? undefined : !decisive;
  };
}
