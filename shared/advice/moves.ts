import type { Random } from '../numerics/random';
import { clamp } from '../numerics/statistics';
import { activeLevelCount, type Box, boxHas, drawActiveLevel, type Point } from '../space/box';
import { INACTIVE, isNumeric, valueIn } from '../space/dimension';
import { type Expression, parseExpression } from '../space/expression';
import type { Space } from '../space/space';

const CHANCE_OF_ANOTHER_CHANGE = 0.5;

/** Steps from one point of a space to another, within a box. */
export class Moves {
  private readonly conditions: readonly { readonly axis: number; readonly when: Expression }[];
  private readonly freeAxes: readonly number[];

  constructor(
    private readonly space: Space,
    private readonly box: Box,
    private readonly random: Random,
  ) {
    this.conditions = space.dimensions.flatMap(({ when }, axis) =>
      when ? [{ axis, when: parseExpression(when) }] : [],
    );
    this.freeAxes = box.flatMap((interval, axis) => (activeLevelCount(interval) > 1 ? [axis] : []));
  }

  /** The point with another level on one axis, and with the conditional dimensions to match. It may break a constraint. */
  place(point: Point, axis: number, level: number): Point {
    return this.withConditionsMet(point.with(axis, level));
  }

  /** A valid point, mostly near this one. Several dimensions may move, which is how to slide along a requirement. */
  mutate(point: Point): Point | undefined {
    if (this.freeAxes.length === 0) return undefined;
    const levels = [...point];
    do {
      const axis = this.freeAxes[this.random.below(this.freeAxes.length)];
      levels[axis] = this.stepFrom(levels[axis], axis);
    } while (this.random.uniform() < CHANCE_OF_ANOTHER_CHANGE);
    const moved = this.withConditionsMet(levels);
    if (!boxHas(this.box, moved)) return undefined;
    return this.space.isValid(moved) ? moved : this.space.mend(moved, this.box, this.random);
  }

  /** Strides of every order of magnitude are equally likely. */
  private stepFrom(level: number, axis: number): number {
    const interval = this.box[axis];
    if (level === INACTIVE || !isNumeric(this.space.dimensions[axis])) return drawActiveLevel(interval, this.random);
    const stride = Math.floor(activeLevelCount(interval) ** this.random.uniform());
    return clamp(level + (this.random.uniform() < 0.5 ? -stride : stride), Math.max(0, interval.low), interval.high);
  }

  private withConditionsMet(point: Point): Point {
    const levels = [...point];
    // One condition may depend on another, so go over them until nothing changes.
    for (let isSettled = this.conditions.length === 0; !isSettled; ) {
      isSettled = true;
      for (const { axis, when } of this.conditions) {
        const configuration = this.space.configurationAt(levels);
        const isActive = when.evaluate((name) => valueIn(configuration, name)) === true;
        if (isActive === (levels[axis] !== INACTIVE)) continue;
        levels[axis] = isActive ? drawActiveLevel(this.box[axis], this.random) : INACTIVE;
        isSettled = false;
      }
    }
    return levels;
  }
}
