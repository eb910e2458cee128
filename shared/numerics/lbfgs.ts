import { dot } from './vectors';

/** Returns its value at `point`, and adds its gradient there to `gradient`, which starts as zeros. */
export type Objective = (point: Float64Array, gradient: Float64Array) => number;

interface Position {
  readonly point: Float64Array;
  readonly value: number;
  readonly gradient: Float64Array;
}

interface Curvature {
  readonly step: Float64Array;
  readonly change: Float64Array;
  readonly product: number;
}

export interface StoppingRule {
  readonly maxSteps: number;
  /** It stops once two steps in a row each gain less than this. */
  readonly tolerance: number;
}

/** How many past steps shape the next one. */
const MEMORY = 12;
/** No coordinate moves further than this in one step, since the estimated curvature may be far off. */
const MAX_MOVE = 2;
const MAX_BACKTRACKS = 8;
/** Armijo's constant, at the value that Nocedal and Wright suggest in section 3.1. */
const SUFFICIENT_DECREASE = 1e-4;

/** Limited-memory BFGS with a backtracking line search (Nocedal and Wright, algorithms 7.4 and 3.1). */
export function minimise(objective: Objective, start: ArrayLike<number>, limits: StoppingRule): Float64Array {
  let position = evaluate(objective, Float64Array.from(start));
  const history: Curvature[] = [];
  for (let steps = 0, stalls = 0; steps < limits.maxSteps && stalls < 2; steps++) {
    const next = searchLine(objective, position, descentDirection(position.gradient, history));
    if (!next) break;
    const step = plusScaled(next.point, -1, position.point);
    const change = plusScaled(next.gradient, -1, position.gradient);
    const product = dot(step, change);
    if (product > 1e-12) history.push({ step, change, product });
    if (history.length > MEMORY) history.shift();
    stalls = position.value - next.value < limits.tolerance ? stalls + 1 : 0;
    position = next;
  }
  return position.point;
}

function evaluate(objective: Objective, point: Float64Array): Position {
  const gradient = new Float64Array(point.length);
  return { point, gradient, value: objective(point, gradient) };
}

function descentDirection(gradient: Float64Array, history: readonly Curvature[]): Float64Array {
  let direction: Float64Array = gradient.map((slope) => -slope);
  const weights: number[] = [];
  for (let index = history.length - 1; index >= 0; index--) {
    weights[index] = dot(history[index].step, direction) / history[index].product;
    direction = plusScaled(direction, -weights[index], history[index].change);
  }
  const last = history.at(-1);
  const scale = last
    ? last.product / dot(last.change, last.change)
    : 1 / Math.max(1, Math.sqrt(dot(gradient, gradient)));
  direction = direction.map((value) => value * scale);
  for (const [index, { step, change, product }] of history.entries()) {
    direction = plusScaled(direction, weights[index] - dot(change, direction) / product, step);
  }
  return direction;
}

function searchLine(objective: Objective, from: Position, direction: Float64Array): Position | undefined {
  const slope = dot(from.gradient, direction);
  if (!(slope < 0)) return undefined;
  let length = Math.min(1, MAX_MOVE / direction.reduce((largest, value) => Math.max(largest, Math.abs(value)), 0));
  for (let tries = 0; tries < MAX_BACKTRACKS; tries++, length *= 0.3) {
    const next = evaluate(objective, plusScaled(from.point, length, direction));
    if (next.value <= from.value + SUFFICIENT_DECREASE * length * slope) return next;
  }
  return undefined;
}

function plusScaled(base: Float64Array, factor: number, other: Float64Array): Float64Array {
  const result = new Float64Array(base.length);
  for (let index = 0; index < base.length; index++) result[index] = base[index] + factor * other[index];
  return result;
}
