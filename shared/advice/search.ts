import { Random } from '../numerics/random';
import { clamp } from '../numerics/statistics';
import { activeLevelCount, type Box, boxHas, drawActiveLevel, type Point, pointKey } from '../space/box';
import { type Configuration, INACTIVE, isNumeric, levelOf, valueIn } from '../space/dimension';
import { type Expression, parseExpression } from '../space/expression';
import type { Space } from '../space/space';
import type { ModelledSpace } from './modelled-space';

/** These bound the time that a search takes. */
export interface Effort {
  /** Up to this many configurations are all evaluated. */
  readonly mostTriedInFull: number;
  readonly randomStarts: number;
  readonly maxGenerations: number;
}

const FULL_EFFORT: Effort = { mostTriedInFull: 6000, randomStarts: 1000, maxGenerations: 80 };
const PARENTS = 12;
const CHILDREN_OF_EACH = 10;
/** The evolution ends after this many generations in a row that bring no new parent. */
const PATIENCE = 5;

export interface SearchOptions<Result> {
  /** Only configurations with these values are tried. */
  readonly given: Configuration;
  evaluate(configurations: readonly Configuration[], points: readonly Point[]): Result[];
  /** Negative when the left is better. */
  compare(left: Result, right: Result): number;
  /** The results to search around. The best few by default. */
  parentsAmong?(ranked: readonly Result[]): Result[];
  /** Valid points to try as well. */
  readonly starts?: readonly Point[];
  readonly effort?: Effort;
  readonly random?: Random;
}

/**
 * All that was tried, the best first. A small space is tried in full, and a large one by a seeded evolution that
 * starts from what was deployed.
 */
export function searchSpace<Result>(
  { space, sampleGroups }: Pick<ModelledSpace, 'space' | 'sampleGroups'>,
  search: SearchOptions<Result>,
): Result[] {
  const { compare, parentsAmong = (ranked) => ranked.slice(0, PARENTS) } = search;
  const { effort = FULL_EFFORT, random = new Random(0, 'search') } = search;
  const box = boxOfGiven(space, search.given);
  const tried = new Set<string>();
  const points = new Map<Result, Point>();
  let ranked: Result[] = [];
  const tryOut = (candidates: readonly Point[]): void => {
    const fresh = candidates.filter((point) => tried.size < tried.add(pointKey(point)).size);
    const results = search.evaluate(
      fresh.map((point) => space.configurationAt(point)),
      fresh,
    );
    for (const [index, result] of results.entries()) points.set(result, fresh[index]);
    ranked = ranked.concat(results).sort(compare);
  };

  const listed = space.listIn(box, effort.mostTriedInFull);
  if (listed) {
    tryOut(listed);
    return ranked;
  }
  const moves = new Moves(space, box, random);
  const deployed = [...sampleGroups.values()].map(({ configuration }) => configuration);
  const starts = [...space.validPointsOf(deployed), ...(search.starts ?? [])].filter((point) => boxHas(box, point));
  tryOut([...starts, ...space.draw(random, effort.randomStarts, box)]);
  for (let generation = 0, stale = 0; generation < effort.maxGenerations && stale < PATIENCE; generation++) {
    const elite = new Set(parentsAmong(ranked));
    const parents = random.sample([...elite], PARENTS).map((result) => points.get(result) as Point);
    const children = parents.flatMap((parent) => Array.from({ length: CHILDREN_OF_EACH }, () => moves.mutate(parent)));
    tryOut(children.filter((child) => child !== undefined));
    stale = parentsAmong(ranked).every((result) => elite.has(result)) ? stale + 1 : 0;
  }
  return ranked;
}

/** The values must be among their dimensions'. */
export function boxOfGiven(space: Space, given: Configuration): Box {
  return space.dimensions.map((dimension, axis) => {
    const value = valueIn(given, dimension.name);
    const level = value === undefined ? undefined : levelOf(dimension, value);
    return level === undefined ? space.whole[axis] : { low: level, high: level };
  });
}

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
