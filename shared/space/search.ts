import type { Random } from '../numerics/random';
import { indexesBelow } from '../numerics/vectors';
import { type Box, type Point, pointKey } from './box';
import { cellOf, pave, widthOf } from './cell';
import { DimensionGroup } from './dimension-group';
import { exclusionRules, type SpaceRule, Work } from './rules';
import { MOST_ERROR, type Size } from './size';

/** The work of each stage of a search, shared among its groups. It takes about a tenth of a second. */
export const EFFORT = 2_500_000;
const MENDING_WORK = 20_000;
/** Where the size is not exact, a draw gives up after this many tries for each point, since no more may exist. */
const TRIES_PER_POINT = 10;

/** Counts and draws the valid points of a box however few they are, by pruning with bounds. Its work is limited. */
export class SparseSearch {
  readonly size: Size;
  private readonly groups: readonly DimensionGroup[];

  /** `known` are valid points to start from. */
  constructor(rules: readonly SpaceRule[], box: Box, known: readonly Point[]) {
    const isEmpty = box.some(({ low, high }) => low > high);
    const groups = isEmpty ? [] : groupAxes([...rules, ...exclusionRules(box)], box);
    const effort = EFFORT / Math.max(1, groups.filter((group) => group.rules.length > 0).length);
    this.groups = groups.map((group) => new DimensionGroup(group.axes, group.rules, box, known, effort));
    this.size = isEmpty ? { count: 0, isExact: true } : sizeOf(this.groups);
  }

  /** Every valid point, unless there are over `most` or some may have been missed. */
  list(most: number): Point[] | undefined {
    if (!this.size.isExact || this.size.count > most) return undefined;
    return indexesBelow(this.size.count).map((rank) => {
      let rest = rank;
      return this.join((group) => {
        const point = group.pointAt(rest % group.size.count);
        rest = Math.floor(rest / group.size.count);
        return point;
      }) as Point;
    });
  }

  /** Up to `count` different valid points whose keys are not `taken`. If the size is exact, fewer only when no more exist. */
  draw(random: Random, count: number, taken: ReadonlySet<string>): Point[] {
    const wanted = count + taken.size;
    const free = this.list(2 * wanted)?.filter((point) => !taken.has(pointKey(point)));
    if (free) return random.sample(free, count);
    if (this.groups.some(({ size }) => size.least === 0)) return [];
    const sources = this.groups.map((group) => group.source(random, wanted));
    const found = new Map<string, Point>();
    for (let tries = 0; found.size < count && (this.size.isExact || tries < TRIES_PER_POINT * wanted); tries++) {
      const point = this.join((_, index) => sources[index]()) as Point;
      if (!taken.has(pointKey(point))) found.set(pointKey(point), point);
    }
    return [...found.values()];
  }

  /** A valid point that shares most of its levels with this one, which must lie in the box. */
  mend(point: Point, random: Random): Point | undefined {
    if (this.size.count === 0) return undefined;
    const work = new Work(MENDING_WORK);
    return this.join((group) => group.mend(point, random, work));
  }

  private join(pointOf: (group: DimensionGroup, index: number) => Point | undefined): Point | undefined {
    const joined: number[] = [];
    for (const [index, group] of this.groups.entries()) {
      const point = pointOf(group, index);
      if (!point) return undefined;
      for (const axis of group.axes) joined[axis] = point[axis];
    }
    return joined;
  }
}

/** Whether it can be proved, within the work, that no point of the box meets the rules. */
export function isRefuted(rules: readonly SpaceRule[], box: Box, effort: number): boolean {
  const groups = groupAxes(rules, box).filter((group) => group.rules.length > 0);
  return groups.some(({ axes, rules: own }) => {
    const work = new Work(effort / groups.length);
    return pave(cellOf(box, own, work), axes, work).length === 0;
  });
}

/** The sets of axes that share no rule, each in the order in which to give them levels. */
function groupAxes(rules: readonly SpaceRule[], box: Box): { axes: number[]; rules: SpaceRule[] }[] {
  let labels = indexesBelow(box.length);
  for (const { axes } of rules) {
    const joined = new Set(axes.map((axis) => labels[axis]));
    if (joined.size > 1) labels = labels.map((label) => (joined.has(label) ? Math.min(...joined) : label));
  }
  const divisors = new Set(rules.flatMap((rule) => rule.divisors));
  const dividing = rules.filter((rule) => rule.divisors.length > 0);
  const dividends = new Set(dividing.flatMap((rule) => rule.axes.filter((axis) => !rule.divisors.includes(axis))));
  const rankOf = (axis: number): number => Number(dividends.has(axis)) - Number(divisors.has(axis));
  const order = indexesBelow(box.length).sort(
    (left, right) => rankOf(left) - rankOf(right) || widthOf(box[left]) - widthOf(box[right]),
  );
  return [...new Set(labels)].map((label) => ({
    axes: order.filter((axis) => labels[axis] === label),
    rules: rules.filter(({ axes }) => labels[axes[0]] === label),
  }));
}

function sizeOf(groups: readonly DimensionGroup[]): Size {
  const [count, least, most] = (['count', 'least', 'most'] as const).map((key) => {
    const factors = groups.map(({ size }) => size[key]);
    // JSON has no infinity.
    return factors.includes(0) ? 0 : Math.min(Number.MAX_VALUE, Math.round(factors.reduce((a, b) => a * b, 1)));
  });
  const isVast = most === Number.MAX_VALUE;
  if (most === 0 || (!isVast && groups.every(({ isPaved }) => isPaved))) return { count, isExact: true };
  const isSteady = Math.hypot(...groups.map(({ size }) => size.error)) <= MOST_ERROR;
  const isPinned = count <= 1.2 * least && count >= 0.8 * most;
  if ((isSteady || isPinned) && count < Number.MAX_VALUE) return { count, isExact: false };
  return { count, isExact: false, bounds: isVast ? { least } : { least, most } };
}
