import { InputError } from '../errors';
import type { Random } from '../numerics/random';
import { activeLevelCount, type Box, drawActiveLevel, intervalHas, type Point } from './box';
import { type Dimension, INACTIVE, levelCount, valueAt } from './dimension';
import { type Expression, parseExpression, type Scope } from './expression';
import type { Work } from './rules';

/** The work of drawing a level, besides checking it. */
const DRAWING_WORK = 4;

/** A dimension, with the rules that can be decided once it and those before it have values. */
interface AxisCheck {
  readonly axis: number;
  readonly when?: Expression;
  readonly constraints: Expression[];
  /** The work of trying one level. */
  work: number;
}

/** Builds points one dimension at a time, so that a broken constraint prunes all that would follow it. */
export class Walker {
  private readonly checks: readonly AxisCheck[];
  private readonly levels: number[];
  private readonly scope: Scope;

  constructor(
    private readonly dimensions: readonly Dimension[],
    constraints: readonly string[],
  ) {
    const axes = new Map(dimensions.map(({ name }, axis) => [name, axis]));
    this.checks = checksOf(dimensions, constraints);
    this.levels = dimensions.map(() => INACTIVE);
    this.scope = (name) => {
      const axis = axes.get(name) as number;
      return this.levels[axis] === INACTIVE ? undefined : valueAt(dimensions[axis], this.levels[axis]);
    };
  }

  isValid(point: Point): boolean {
    return this.checks.every((check) => {
      const level = point[check.axis];
      return this.isActive(check) === (level !== INACTIVE) && this.accepts(check, level);
    });
  }

  /** Every valid point, or undefined once there are over `maxPoints` or the search passes `maxSteps` or its work. */
  enumerate(maxPoints: number, maxSteps: number, work: Work): Point[] | undefined {
    const points: Point[] = [];
    let steps = 0;
    const descend = (depth: number): boolean => {
      if (depth === this.checks.length) return points.push([...this.levels]) <= maxPoints;
      const check = this.checks[depth];
      work.spend(check.work);
      if (!this.isActive(check)) return !this.accepts(check, INACTIVE) || descend(depth + 1);
      const count = levelCount(this.dimensions[check.axis]);
      for (let level = 0; level < count; level++) {
        work.spend(check.work);
        if (++steps > maxSteps || work.isSpent) return false;
        if (this.accepts(check, level) && !descend(depth + 1)) return false;
      }
      return true;
    };
    return descend(0) ? points : undefined;
  }

  /**
   * One blind walk through the box, or undefined at a dead end. The mean of `weight` over all walks (0 at dead ends)
   * estimates the number of valid points (Knuth, 1975).
   */
  walk(box: Box, random: Random, work: Work): { point: Point; weight: number } | undefined {
    let weight = 1;
    for (const check of this.checks) {
      work.spend(check.work);
      const interval = box[check.axis];
      if (!this.isActive(check)) {
        if (intervalHas(interval, INACTIVE) && this.accepts(check, INACTIVE)) continue;
        return undefined;
      }
      const choices = activeLevelCount(interval);
      if (choices === 0 || !this.accepts(check, drawActiveLevel(interval, random))) return undefined;
      weight *= choices;
    }
    return { point: [...this.levels], weight };
  }

  private isActive({ when }: AxisCheck): boolean {
    return when === undefined || when.evaluate(this.scope) === true;
  }

  /** A constraint that depends on an inactive dimension does not apply. */
  private accepts({ axis, constraints }: AxisCheck, level: number): boolean {
    this.levels[axis] = level;
    return constraints.every((constraint) => constraint.evaluate(this.scope) !== false);
  }
}

function checksOf(dimensions: readonly Dimension[], constraints: readonly string[]): AxisCheck[] {
  const checks = new Map<string, AxisCheck>();
  const place = (name: string, waiting: readonly string[]): void => {
    if (checks.has(name)) return;
    if (waiting.includes(name)) {
      throw new InputError(`the conditions form a cycle: ${[...waiting, name].join(' → ')}. Remove one "when".`);
    }
    const axis = dimensions.findIndex((dimension) => dimension.name === name);
    const source = dimensions[axis].when;
    const when = source === undefined ? undefined : parseExpression(source);
    for (const needed of when?.names ?? []) place(needed, [...waiting, name]);
    checks.set(name, { axis, when, constraints: [], work: DRAWING_WORK + (when?.size ?? 0) });
  };
  for (const { name } of dimensions) place(name, []);

  const order = [...checks.keys()];
  const ordered = [...checks.values()];
  for (const constraint of constraints.map(parseExpression)) {
    const check = ordered[Math.max(0, ...constraint.names.map((name) => order.indexOf(name)))];
    check.constraints.push(constraint);
    check.work += constraint.size;
  }
  return ordered;
}
