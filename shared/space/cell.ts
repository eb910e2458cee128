import type { Random } from '../numerics/random';
import type { Box, Interval, Point } from './box';
import { INACTIVE } from './dimension';
import type { SpaceRule, Work } from './rules';

/** The work of making a cell, besides judging it. */
const OVERHEAD = 6;
const AXES_COPIED_FOR_A_UNIT = 8;
/** Narrowing is slow, so only the first cells get it. That is enough to separate the branches of `a == 1 || b == 1`. */
const NARROWED_CELLS = 200;

/** A box that no rule refutes. Once no rule is `open`, all of its points are valid. */
export interface SearchCell {
  readonly box: Box;
  readonly open: readonly SpaceRule[];
}

export const widthOf = ({ low, high }: Interval): number => high - low + 1;

/** "Inactive" is split off first, since nothing can be decided about an interval that mixes it with values. */
export function halvesOf({ low, high }: Interval): Interval[] {
  const middle = low === INACTIVE ? low : low + Math.floor((high - low) / 2);
  return [
    { low, high: middle },
    { low: middle + 1, high },
  ];
}

/** Undefined when a rule refutes the box. Given the one axis that has `changed`, only its rules are judged again. */
export function cellOf(box: Box, rules: readonly SpaceRule[], work: Work, changed?: number): SearchCell | undefined {
  work.spend(OVERHEAD + box.length / AXES_COPIED_FOR_A_UNIT + rules.length);
  const open: SpaceRule[] = [];
  for (const rule of rules) {
    let holds: boolean | undefined;
    if (changed === undefined || rule.axes.includes(changed)) {
      work.spend(rule.work);
      holds = rule.holdsIn(box);
    }
    if (holds === false) return undefined;
    if (holds === undefined) open.push(rule);
  }
  return { box, open };
}

export function restrict(
  { box, open }: SearchCell,
  axis: number,
  interval: Interval,
  work: Work,
): SearchCell | undefined {
  const smaller = box.slice();
  smaller[axis] = interval;
  return cellOf(smaller, open, work, axis);
}

/** Cuts from both ends of one axis the levels that the rules refute, by bisection. */
export function narrow(cell: SearchCell, axis: number, work: Work): SearchCell | undefined {
  const refutedAtEnd = (width: number, endOf: (count: number) => Interval): number => {
    let [refuted, kept] = [0, width];
    // Most ends are sound as they are, so one level is tried first.
    for (let count = 1; count > refuted && count < kept && !work.isSpent; count = Math.floor((refuted + kept) / 2)) {
      if (restrict(cell, axis, endOf(count), work)) kept = count;
      else refuted = count;
    }
    return refuted;
  };
  const whole = cell.box[axis];
  const low = whole.low + refutedAtEnd(widthOf(whole), (count) => ({ low: whole.low, high: whole.low + count - 1 }));
  const high =
    whole.high - refutedAtEnd(whole.high - low + 1, (count) => ({ low: whole.high - count + 1, high: whole.high }));
  return low === whole.low && high === whole.high ? cell : restrict(cell, axis, { low, high }, work);
}

/** Narrows every axis in turn, and again while that helps, since one constraint passes its bounds on to the next. */
export function narrowAll(start: SearchCell | undefined, axes: readonly number[], work: Work): SearchCell | undefined {
  let cell = start;
  for (let pass = 0, before: SearchCell | undefined; cell !== before && pass <= axes.length && !work.isSpent; pass++) {
    before = cell;
    for (const axis of axes) cell &&= narrow(cell, axis, work);
  }
  return cell;
}

/** Halves the largest undecided cells until all are decided or the work is spent. Every valid point stays in one cell. */
export function pave(root: SearchCell | undefined, axes: readonly number[], work: Work): SearchCell[] {
  const decided: SearchCell[] = [];
  let waiting: { cell: SearchCell; logVolume: number }[] = [];
  let made = 0;
  const keep = (half: SearchCell | undefined): void => {
    const cell = made++ < NARROWED_CELLS ? narrowAll(half, axes, work) : half;
    if (!cell) return;
    work.spend(OVERHEAD + axes.length + cell.open.length);
    if (cell.open.length === 0) decided.push(cell);
    else waiting.push({ cell, logVolume: axes.reduce((total, axis) => total + Math.log(widthOf(cell.box[axis])), 0) });
  };
  keep(root);
  while (waiting.length > 0 && !work.isSpent) {
    const round = waiting;
    const least = round.reduce((most, { logVolume }) => Math.max(most, logVolume), 0) - 1;
    waiting = [];
    work.spend(round.length / AXES_COPIED_FOR_A_UNIT);
    for (const entry of round) {
      if (entry.logVolume < least || work.isSpent) waiting.push(entry);
      else {
        const axis = axisToHalve(entry.cell);
        for (const half of halvesOf(entry.cell.box[axis])) keep(restrict(entry.cell, axis, half, work));
      }
    }
  }
  return [...decided, ...waiting.map(({ cell }) => cell)];
}

/** Of the axes that an open rule names: a category or one that may be inactive, or else the widest. */
function axisToHalve({ box, open }: SearchCell): number {
  let [chosen, best] = [0, 0];
  for (const { axes, categories } of open) {
    for (const axis of axes) {
      const width = widthOf(box[axis]);
      const priority = width === 1 ? 0 : box[axis].low === INACTIVE || categories.includes(axis) ? Infinity : width;
      if (priority <= best) continue;
      chosen = axis;
      best = priority;
    }
  }
  return chosen;
}

/** How much of the chance of being drawn an interval gets. */
export type Measure = (interval: Interval) => number;

export const EVEN: Measure = widthOf;
/** Every order of magnitude counts alike. Under a product or a divisor, most valid points have some small level. */
export const LOGARITHMIC: Measure = (interval) => Math.log1p(widthOf(interval) / (interval.low + 1.5));

export interface Descent {
  /** Only its levels on the descent's axes mean anything. */
  readonly point: Point;
  /** The logarithm of one over the chance of coming this way. It is -Infinity after a dead end, to leave a mean unbiased. */
  readonly logWeight: number;
}

interface Options {
  readonly axes: readonly number[];
  readonly measure: Measure;
  readonly random: Random;
  readonly work: Work;
  /** How many dead ends to back out of. */
  readonly mostDeadEnds: number;
}

/** A random valid point of the cell. Each axis in turn is narrowed, then halved down to one level, never into a refuted half. */
export function descend(
  start: SearchCell,
  { axes, measure, random, work, mostDeadEnds }: Options,
): Descent | undefined {
  const untried: { cell: SearchCell; depth: number }[] = [];
  let [cell, depth]: [SearchCell | undefined, number] = [start, 0];
  let [logWeight, deadEnds, narrowed] = [0, 0, -1];
  while (!work.isSpent) {
    if (!cell) {
      const other = untried.pop();
      if (!other || ++deadEnds > mostDeadEnds) return undefined;
      ({ cell, depth } = other);
      [logWeight, narrowed] = [-Infinity, depth];
    }
    if (cell.open.length === 0) return anywhereIn(cell.box, axes, random, logWeight);
    const axis = axes[depth];
    if (widthOf(cell.box[axis]) === 1 || !cell.open.some((rule) => rule.axes.includes(axis))) depth++;
    else if (narrowed < depth) [cell, narrowed] = [narrow(cell, axis, work), depth];
    else {
      const halves = halvesOf(cell.box[axis]);
      const lower = restrict(cell, axis, halves[0], work);
      const upper = restrict(cell, axis, halves[1], work);
      cell = lower ?? upper;
      if (!lower || !upper) continue;
      // No later choice depends on the last axis, so all of its levels are worth the same.
      const [below, above] = halves.map(depth < axes.length - 1 ? measure : EVEN);
      const chance = below / (below + above);
      const goesLower = random.uniform() < chance;
      cell = goesLower ? lower : upper;
      untried.push({ cell: goesLower ? upper : lower, depth });
      logWeight -= Math.log(goesLower ? chance : 1 - chance);
    }
  }
  return undefined;
}

export function anywhereIn(box: Box, axes: readonly number[], random: Random, logWeight = 0): Descent {
  const point = box.map(({ low }) => low);
  for (const axis of axes) point[axis] += random.below(widthOf(box[axis]));
  return { point, logWeight: axes.reduce((total, axis) => total + Math.log(widthOf(box[axis])), logWeight) };
}
