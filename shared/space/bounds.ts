import type { Box, Interval } from './box';
import { type Dimension, INACTIVE, isNumeric, type Value, valueAt } from './dimension';
import { ARITHMETIC, EQUALITIES, FUNCTIONS, ORDERINGS, RELATIVE_TOLERANCE } from './operators';
import type { Syntax } from './syntax';

// Reading a global is slow in a sandbox such as Jest's, and these are read millions of times.
const { abs, floor, max, min } = Math;
const { EPSILON, POSITIVE_INFINITY: INFINITY, isNaN: isNotANumber } = Number;

/**
 * All that an expression may come to while its names range over a box, by interval arithmetic (Moore, 1966).
 * Bounds may be too wide, but never too narrow. False is 0 and true is 1. The whole line also stands for text and NaN.
 */
export interface Bounds {
  readonly low: number;
  readonly high: number;
  /** It may have no value, because a dimension is inactive. */
  readonly mayLack: boolean;
  /** Its value, when it can have only one. */
  readonly only: Value | undefined;
}

export type Bounder<Input> = (input: Input) => Bounds;

const ANYTHING: Bounds = { low: -INFINITY, high: INFINITY, mayLack: false, only: undefined };
const NOTHING: Bounds = { low: INFINITY, high: -INFINITY, mayLack: true, only: undefined };

function between(low: number, high: number): Bounds {
  return low <= high ? { low, high, mayLack: false, only: undefined } : ANYTHING;
}

function exactly(only: Value): Bounds {
  if (typeof only === 'string' || isNotANumber(only)) return { ...ANYTHING, only };
  return { low: +only, high: +only, mayLack: false, only };
}

const orLacking = ({ low, high, only }: Bounds): Bounds => ({ low, high, mayLack: true, only });
export const mayBeTrue = ({ high }: Bounds): boolean => high > 0;
export const mayBeFalse = ({ low }: Bounds): boolean => low <= 0;

const [TRUE, FALSE, EITHER] = [exactly(true), exactly(false), between(0, 1)];

export function compileBounds<Input>(syntax: Syntax, bounderOfName: (name: string) => Bounder<Input>): Bounder<Input> {
  if (syntax.kind === 'name') return bounderOfName(syntax.name);
  if (syntax.kind === 'literal') {
    const bounds = exactly(syntax.value);
    return () => bounds;
  }
  const operands = syntax.operands.map((operand) => compileBounds(operand, bounderOfName));
  const [first, second, third] = operands;
  switch (syntax.kind) {
    case 'negate':
      return strict('*', first, compileBounds({ kind: 'literal', value: -1 }, bounderOfName));
    case 'not':
      return (input) => not(first(input));
    case 'and':
      return (input) => and(first(input), second(input));
    case 'or':
      return (input) => not(and(not(first(input)), not(second(input))));
    case 'choice':
      return (input) => choose(first(input), second(input), third(input));
    case 'call':
      if (FUNCTIONS.get(syntax.name)?.arity === 1) return strict(syntax.name, first, () => TRUE);
      return operands.reduce((left, right) => strict(syntax.name, left, right));
    default:
      return strict(syntax.operator, first, second);
  }
}

function truth(canHold: boolean, canFail: boolean, mayLack = false): Bounds {
  const bounds = canHold ? (canFail ? EITHER : TRUE) : canFail ? FALSE : NOTHING;
  return mayLack ? orLacking(bounds) : bounds;
}

function not(bounds: Bounds): Bounds {
  return truth(mayBeFalse(bounds), mayBeTrue(bounds), bounds.mayLack);
}

function and(left: Bounds, right: Bounds): Bounds {
  const mayLack = (left.mayLack && (right.mayLack || mayBeTrue(right))) || (right.mayLack && mayBeTrue(left));
  return truth(mayBeTrue(left) && mayBeTrue(right), mayBeFalse(left) || mayBeFalse(right), mayLack);
}

function choose(test: Bounds, yes: Bounds, no: Bounds): Bounds {
  if (!mayBeTrue(test)) return no;
  if (!mayBeFalse(test) && !test.mayLack) return yes;
  const [low, high] = [min(yes.low, no.low), max(yes.high, no.high)];
  return { low, high, mayLack: yes.mayLack || no.mayLack, only: undefined };
}

type Operation = (left: number, right: number) => Value;
type Widened = (left: Bounds, right: Bounds, apply: Operation) => Bounds;

/** An operation that has no value when an operand has none. A function of one number ignores the second. */
function strict<Input>(name: string, first: Bounder<Input>, second: Bounder<Input>): Bounder<Input> {
  const comparison = ORDERINGS.get(name) ?? EQUALITIES.get(name);
  const apply = (comparison ?? ARITHMETIC.get(name) ?? FUNCTIONS.get(name)?.apply) as Operation;
  const widened = WIDENED[name] ?? rising;
  const unknown = comparison ? EITHER : ANYTHING;
  return (input) => {
    const left = first(input);
    const right = second(input);
    if (left.low > left.high || right.low > right.high) return NOTHING;
    let bounds = unknown;
    if (left.only !== undefined && right.only !== undefined) {
      bounds = exactly(apply(left.only as number, right.only as number));
    } else if (!isAnything(left) && !isAnything(right)) bounds = widened(left, right, apply);
    return left.mayLack || right.mayLack ? orLacking(bounds) : bounds;
  };
}

const isAnything = ({ low, high }: Bounds): boolean => low === -INFINITY && high === INFINITY;
const hasZero = ({ low, high }: Bounds): boolean => low <= 0 && high >= 0;
const magnitude = ({ low, high }: Bounds): number => max(-low, high);

/** By more than the rounding that comparisons allow for. */
function isBelow({ high }: Bounds, { low }: Bounds): boolean {
  return low - high > 2 * RELATIVE_TOLERANCE * min(abs(low), abs(high));
}

const less = (left: Bounds, right: Bounds): Bounds => truth(left.low < right.high, !isBelow(left, right));
const same = (left: Bounds, right: Bounds): Bounds => truth(!isBelow(left, right) && !isBelow(right, left), true);

const rising: Widened = (left, right, apply) =>
  between(apply(left.low, right.low) as number, apply(left.high, right.high) as number);

const atCorners: Widened = (left, right, apply) => {
  const a = apply(left.low, right.low) as number;
  const b = apply(left.low, right.high) as number;
  const c = apply(left.high, right.low) as number;
  const d = apply(left.high, right.high) as number;
  return between(min(a, b, c, d), max(a, b, c, d));
};

const power: Widened = (base, exponent, apply) => {
  if (magnitude(exponent) === INFINITY) return ANYTHING;
  const corners = atCorners(base, exponent, apply);
  if (base.low > 0 || (base.low === 0 && exponent.low >= 0)) return corners;
  if (!Number.isInteger(exponent.only) || exponent.low < 0) return ANYTHING;
  return hasZero(base) ? between(min(0, corners.low), max(0, corners.high)) : corners;
};

/** While the whole quotient stays the same, the remainder is a plain difference. That is what finds multiples. */
const remainder: Widened = (dividend, divisor) => {
  if (hasZero(divisor) || magnitude(dividend) + magnitude(divisor) === INFINITY) return ANYTHING;
  const most = min(magnitude(dividend), magnitude(divisor));
  if (dividend.low < 0 || divisor.low < 0) return between(dividend.low < 0 ? -most : 0, most);
  const slack = 2 * RELATIVE_TOLERANCE;
  const times = floor((dividend.low / divisor.high) * (1 - slack));
  if (times !== floor((dividend.high / divisor.low) * (1 + slack))) return between(0, most);
  const rounding = dividend.high * EPSILON * 4;
  return between(dividend.low - times * divisor.high - rounding, dividend.high - times * divisor.low + rounding);
};

/** Every function that is not here never falls as its operands rise. */
const WIDENED: Readonly<Record<string, Widened>> = {
  '+': atCorners,
  '-': atCorners,
  // Zero times infinity is NaN.
  '*': (left, right, apply) =>
    (hasZero(left) && magnitude(right) === INFINITY) || (hasZero(right) && magnitude(left) === INFINITY)
      ? ANYTHING
      : atCorners(left, right, apply),
  '/': (left, right, apply) => (hasZero(right) ? ANYTHING : atCorners(left, right, apply)),
  '%': remainder,
  '**': power,
  pow: power,
  abs: (bounds) => between(max(0, bounds.low, -bounds.high), magnitude(bounds)),
  '<': less,
  '>': (left, right) => less(right, left),
  '<=': (left, right) => not(less(right, left)),
  '>=': (left, right) => not(less(left, right)),
  '==': same,
  '!=': (left, right) => not(same(left, right)),
};

/** The bounds of one dimension in a box. It remembers its last answer, since a search changes one axis at a time. */
export function bounderOf(dimension: Dimension, axis: number): Bounder<Box> {
  let last: Interval | undefined;
  let bounds = ANYTHING;
  return (box) => {
    if (box[axis] !== last) bounds = boundsOf(dimension, box[axis]);
    last = box[axis];
    return bounds;
  };
}

function boundsOf(dimension: Dimension, { low, high }: Interval): Bounds {
  if (high === INACTIVE) return NOTHING;
  if (low === INACTIVE) return orLacking(boundsOf(dimension, { low: 0, high }));
  if (low === high) return exactly(valueAt(dimension, low));
  if (!isNumeric(dimension)) return ANYTHING;
  return between(valueAt(dimension, low) as number, valueAt(dimension, high) as number);
}
