import { InputError } from '../errors';
import type { Random } from '../numerics/random';
import { activeLevelCount, type Box, drawActiveLevel, intervalHas, type Point } from './box';
import { type Dimension, INACTIVE, levelCount, valueAt } from './dimension';
import { type Expression, parseExpression, type Scope } from './expression';
import type { Work } from './work';

/** The work of drawing a level, besides checking it. */
const STAGE_WORK = 4;

/** A dimension, with the rules that can be decided once it and those before it have values. */
interface Stage {
  readonly axis: number;
  readonly when?: Expression;
  readonly constraints: Expression[];
  /** The work of trying one level. */
  work: number;
}

/** Builds points one dimension at a time, so that a broken constraint prunes all that would follow it. */
export class Walker {
  private readonly stages: readonly Stage[];
  private readonly levels: number[];
  private readonly scope: Scope;

  constructor(
    private readonly dimensions: readonly Dimension[],
    constraints: readonly string[],
  ) {
    const axes = new Map(dimensions.map(({ name }, axis) => [name, axis]));
    this.stages = stagesOf(dimensions, constraints);
    this.levels = dimensions.map(() => INACTIVE);
    this.scope = (name) => {
      const axis = axes.get(name) as number;
      return this.levels[axis] === INACTIVE ? undefined : valueAt(dimensions[axis], this.levels[axis]);
    };
  }

  isValid(point: Point): boolean {
    return this.stages.every((stage) => {
      const level = point[stage.axis];
      return this.isActive(stage) === (level !== INACTIVE) && this.accepts(stage, level);
    });
  }

  /** Every valid point, or undefined once there are over `maxPoints` or the search passes `maxSteps` or its work. */
  enumerate(maxPoints: number, maxSteps: number, work: Work): Point[] | undefined {
    const points: Point[] = [];
    let steps = 0;
    const descend = (depth: number): boolean => {
      if (depth === this.stages.length) return points.push([...this.levels]) <= maxPoints;
      const stage = this.stages[depth];
      work.spend(stage.work);
      if (!this.isActive(stage)) return !this.accepts(stage, INACTIVE) || descend(depth + 1);
      const count = levelCount(this.dimensions[stage.axis]);
      for (let level = 0; level < count; level++) {
        work.spend(stage.work);
        if (++steps > maxSteps || work.isSpent) return false;
        if (this.accepts(stage, level) && !descend(depth + 1)) return false;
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
    for (const stage of this.stages) {
      work.spend(stage.work);
      const interval = box[stage.axis];
      if (!this.isActive(stage)) {
        if (intervalHas(interval, INACTIVE) && this.accepts(stage, INACTIVE)) continue;
        return undefined;
      }
      const choices = activeLevelCount(interval);
      if (choices === 0 || !this.accepts(stage, drawActiveLevel(interval, random))) return undefined;
      weight *= choices;
    }
    return { point: [...this.levels], weight };
  }

  private isActive({ when }: Stage): boolean {
    return when === undefined || when.evaluate(this.scope) === true;
  }

  /** A constraint that depends on an inactive dimension does not apply. */
  private accepts({ axis, constraints }: Stage, level: number): boolean {
    this.levels[axis] = level;
    return constraints.every((constraint) => constraint.evaluate(this.scope) !== false);
  }
}

function stagesOf(dimensions: readonly Dimension[], constraints: readonly string[]): Stage[] {
  const stages = new Map<string, Stage>();
  const place = (name: string, waiting: readonly string[]): void => {
    if (stages.has(name)) return;
    if (waiting.includes(name)) {
      throw new InputError(`the conditions form a cycle: ${[...waiting, name].join(' → ')}. Remove one "when".`);
    }
    const axis = dimensions.findIndex((dimension) => dimension.name === name);
    const source = dimensions[axis].when;
    const when = source === undefined ? undefined : parseExpression(source);
    for (const needed of when?.names ?? []) place(needed, [...waiting, name]);
    stages.set(name, { axis, when, constraints: [], work: STAGE_WORK + (when?.size ?? 0) });
  };
  for (const { name } of dimensions) place(name, []);

  const order = [...stages.keys()];
  const ordered = [...stages.values()];
  for (const constraint of constraints.map(parseExpression)) {
    const stage = ordered[Math.max(0, ...constraint.names.map((name) => order.indexOf(name)))];
    stage.constraints.push(constraint);
    stage.work += constraint.size;
  }
  return ordered;
}
