import type { Value } from './dimension';

/** Decimal fractions are inexact in binary; without this, `0.1 * 3 <= 0.3` would be false. */
export const RELATIVE_TOLERANCE = 1e-13;

function equal(left: Value, right: Value): boolean {
  if (left === right) return true;
  if (typeof left !== 'number' || typeof right !== 'number') return false;
  if (Number.isInteger(left) && Number.isInteger(right)) return false;
  return Math.abs(left - right) < RELATIVE_TOLERANCE * Math.min(Math.abs(left), Math.abs(right));
}

function remainder(dividend: number, divisor: number): number {
  const quotient = dividend / divisor;
  return divisor !== 0 && equal(quotient, Math.round(quotient)) ? 0 : dividend % divisor;
}

export const ARITHMETIC: ReadonlyMap<string, (left: number, right: number) => number> = new Map([
  ['+', (left: number, right: number) => left + right],
  ['-', (left, right) => left - right],
  ['*', (left, right) => left * right],
  ['/', (left, right) => left / right],
  ['%', remainder],
  ['**', (left, right) => left ** right],
]);

export const ORDERINGS: ReadonlyMap<string, (left: number, right: number) => boolean> = new Map([
  ['<', (left: number, right: number) => left < right && !equal(left, right)],
  ['<=', (left, right) => left < right || equal(left, right)],
  ['>', (left, right) => left > right && !equal(left, right)],
  ['>=', (left, right) => left > right || equal(left, right)],
]);

export const EQUALITIES: ReadonlyMap<string, (left: Value, right: Value) => boolean> = new Map([
  ['==', equal],
  ['!=', (left, right) => !equal(left, right)],
]);

interface MathFunction {
  readonly arity: number | 'any';
  readonly apply: (...values: number[]) => number;
}

const UNARY_FUNCTIONS = ['abs', 'floor', 'ceil', 'round', 'sqrt', 'exp', 'log', 'log2', 'log10'] as const;

export const FUNCTIONS: ReadonlyMap<string, MathFunction> = new Map<string, MathFunction>([
  ['min', { arity: 'any', apply: Math.min }],
  ['max', { arity: 'any', apply: Math.max }],
  ['pow', { arity: 2, apply: Math.pow }],
  ...UNARY_FUNCTIONS.map((name): [string, MathFunction] => [name, { arity: 1, apply: Math[name] }]),
]);
