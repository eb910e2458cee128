import { Random } from '../numerics/random';
import { sum } from '../numerics/statistics';
import { activeLevelCount, type Box, boxHas, densityOf, type Point, pointKey, wholeBox } from './box';
import {
  type Configuration,
  type Dimension,
  hasLevelFor,
  INACTIVE,
  isContinuous,
  levelOf,
  valueAt,
  valueIn,
} from './dimension';
import { conditionRules, constraintRule, type SpaceRule, Work } from './rules';
import { SparseSearch } from './search';
import type { Size } from './size';
import { Walker } from './walker';

/** Plain data, as it is kept in the store and in a model file. */
export interface SpaceDefinition {
  readonly dimensions: readonly Dimension[];
  readonly constraints: readonly string[];
  /** When the space is a table's rows, the only valid points. */
  readonly points?: readonly Point[];
}

/** A space is listed only within these two limits, which bound the memory and the time that listing takes. */
const MAX_LISTED_POINTS = 50_000;
const MAX_LISTING_STEPS = 400_000;
/** How many random walks a rough size is estimated from. */
const SIZE_WALKS = 2000;
/** A draw turns to the search once it has made this many random walks for each point that it wants. */
const WALKS_PER_POINT = 30;
/** The work of one listing, or of one run of blind walks. Only very long constraints reach it. */
const WALKING_WORK = 12_000_000;
/** Where a smaller share of blind walks ends at a valid point, the space is sparse. */
const LEAST_DENSITY = 0.03;

/** All valid configurations. A small space is listed, a large one is walked at random, and a sparse one is searched. */
export class Space {
  readonly dimensions: readonly Dimension[];
  readonly whole: Box;
  private readonly walker: Walker;
  private readonly isFullGrid: boolean;
  private readonly hasContinuous: boolean;
  /** Some points are drawn more often than others, since a range of whole steps is spread by ratio. */
  private readonly isWeighted: boolean;
  private listing?: { readonly points: readonly Point[] | undefined };
  private tableKeys?: ReadonlySet<string>;
  private rules?: readonly SpaceRule[];
  private isSparse?: boolean;
  private readonly searches = new WeakMap<Box, SparseSearch>();

  /** A search starts from those of the `known` configurations that are valid. */
  constructor(
    readonly definition: SpaceDefinition,
    private readonly known: readonly Configuration[] = [],
  ) {
    const { dimensions, constraints, points } = definition;
    this.dimensions = dimensions;
    this.whole = wholeBox(dimensions);
    this.isWeighted = this.whole.some(({ ratioOffset }) => ratioOffset !== undefined);
    this.hasContinuous = dimensions.some(isContinuous);
    this.walker = new Walker(dimensions, constraints);
    this.isFullGrid = !points && constraints.length === 0 && dimensions.every(({ when }) => when === undefined);
  }

  configurationAt(point: Point): Configuration {
    return Object.fromEntries(
      this.dimensions.flatMap((dimension, axis) =>
        point[axis] === INACTIVE ? [] : [[dimension.name, valueAt(dimension, point[axis])]],
      ),
    );
  }

  /** Undefined when a value is not one of its dimension's. The point may still be invalid. */
  pointOf(configuration: Configuration): Point | undefined {
    const levels = this.dimensions.map((dimension) => {
      const value = valueIn(configuration, dimension.name);
      return value === undefined ? INACTIVE : levelOf(dimension, value);
    });
    return levels.includes(undefined) ? undefined : (levels as number[]);
  }

  isValid(point: Point): boolean {
    if (!this.definition.points) return this.walker.isValid(point);
    this.tableKeys ??= new Set(this.definition.points.map(pointKey));
    return this.tableKeys.has(pointKey(point));
  }

  /** Undefined unless the configuration is one of the space's. */
  validPointOf(configuration: Configuration): Point | undefined {
    const point = this.pointOf(configuration);
    return point && this.isValid(point) ? point : undefined;
  }

  validPointsOf(configurations: readonly Configuration[]): Point[] {
    return configurations.map((each) => this.validPointOf(each)).filter((point) => point !== undefined);
  }

  /** Every valid point, or undefined when the space is too large to step through. */
  list(): readonly Point[] | undefined {
    if (this.definition.points) return this.definition.points;
    if (this.hasContinuous || (this.isFullGrid && gridSize(this.whole) > MAX_LISTED_POINTS)) return undefined;
    this.listing ??= { points: this.walker.enumerate(MAX_LISTED_POINTS, MAX_LISTING_STEPS, new Work(WALKING_WORK)) };
    return this.listing.points;
  }

  /** Every valid point of the box, unless there are over `most` or some may have been missed. */
  listIn(box: Box, most: number): readonly Point[] | undefined {
    const listed = this.list()?.filter((point) => boxHas(box, point));
    if (listed) return listed.length <= most ? listed : undefined;
    return this.needsSearch() ? this.search(box).list(most) : undefined;
  }

  /** The number of valid configurations in the box. */
  size(box: Box = this.whole): Size {
    const size = this.countPoints(box);
    if (size.count === 0 || !this.hasContinuous) return size;
    return {
      count: size.count,
      isExact: false,
      bounds: { least: size.bounds?.least ?? size.count, isContinuous: true },
    };
  }

  /** How much more often than the average point this one is drawn. It is 1 unless whole steps are spread by ratio. */
  weightOf(point: Point): number {
    return this.whole.reduce((weight, whole, axis) => weight * densityOf(whole, point[axis], point[axis]), 1);
  }

  /** A quick estimate with no promise of accuracy, by which samplers weigh one box against another. */
  roughSize(box: Box = this.whole): number {
    const listed = this.isWeighted ? this.list() : undefined;
    if (listed) return sum(listed.filter((point) => boxHas(box, point)).map((point) => this.weightOf(point)));
    const count = (!this.isFullGrid && !this.list() && this.sizeByWalking(box)) || this.size(box).count;
    return count && box.reduce((size, { low, high }, axis) => size * densityOf(this.whole[axis], low, high), count);
  }

  /**
   * Up to `count` different valid points of the box, none of whose `pointKey`s is in `taken`.
   * The draw is uniform, or by ratio where a dimension asks for it, except that a space too large to list treats each branch of a condition alike,
   * and that a sparse one which cannot be counted exactly is only roughly so.
   */
  draw(random: Random, count: number, box: Box = this.whole, taken: ReadonlySet<string> = new Set()): Point[] {
    const listed = this.list();
    if (listed) {
      const inside = listed.filter((point) => boxHas(box, point));
      const most = count + taken.size;
      const drawn = this.isWeighted ? this.shuffleByWeight(inside, random).slice(0, most) : random.sample(inside, most);
      return drawn.filter((point) => !taken.has(pointKey(point))).slice(0, count);
    }
    const found = new Map<string, Point>();
    const work = new Work(WALKING_WORK);
    for (let walks = 0; found.size < count && walks < WALKS_PER_POINT * count && !work.isSpent; walks++) {
      const point = this.walker.walk(box, random, work)?.point;
      if (point && !taken.has(pointKey(point))) found.set(pointKey(point), point);
    }
    if (found.size === count) return [...found.values()];
    const searched = this.search(box).draw(random, count - found.size, new Set([...taken, ...found.keys()]));
    return random.shuffle([...found.values(), ...searched]);
  }

  /** In a sparse space, where nearly every blind step breaks a constraint: a valid point of the box that is like this one. */
  mend(point: Point, box: Box, random: Random): Point | undefined {
    return this.needsSearch() ? this.search(box).mend(point, random) : undefined;
  }

  private countPoints(box: Box): Size {
    if (this.isFullGrid && Number.isFinite(gridSize(box))) return { count: gridSize(box), isExact: true };
    const listed = this.list();
    if (listed) return { count: listed.filter((point) => boxHas(box, point)).length, isExact: true };
    return this.search(box).size;
  }

  /** In the order of draws without replacement (Efraimidis and Spirakis, 2006). */
  private shuffleByWeight(points: readonly Point[], random: Random): Point[] {
    return points
      .map((point) => ({ point, key: -Math.log(1 - random.uniform()) / this.weightOf(point) }))
      .sort((left, right) => left.key - right.key)
      .map(({ point }) => point);
  }

  private needsSearch(): boolean {
    this.isSparse ??= !this.definition.points && this.sizeByWalking(this.whole) === undefined;
    return this.isSparse;
  }

  /** Undefined where the box is sparse. */
  private sizeByWalking(box: Box): number | undefined {
    const [random, work] = [new Random(0, 'size'), new Work(WALKING_WORK)];
    let [walks, hits, total] = [0, 0, 0];
    for (; walks < SIZE_WALKS && !work.isSpent; walks++) {
      const weight = this.walker.walk(box, random, work)?.weight ?? 0;
      total += weight;
      if (weight > 0) hits++;
    }
    return hits >= LEAST_DENSITY * walks ? Math.min(Math.ceil(total / walks), Number.MAX_VALUE) : undefined;
  }

  private search(box: Box): SparseSearch {
    const { dimensions, constraints } = this.definition;
    this.rules ??= [...conditionRules(dimensions), ...constraints.map((source) => constraintRule(dimensions, source))];
    const search = this.searches.get(box) ?? new SparseSearch(this.rules, box, this.validPointsOf(this.known));
    this.searches.set(box, search);
    return search;
  }
}

function gridSize(box: Box): number {
  return box.reduce((product, interval) => product * activeLevelCount(interval), 1);
}

/** The space in which a `given` number that lies between its dimension's values is that dimension's only one. */
export function admitGiven(space: SpaceDefinition, given: Configuration): SpaceDefinition {
  const dimensions = space.dimensions.map((dimension) => {
    const value = valueIn(given, dimension.name);
    if (typeof value !== 'number' || hasLevelFor(dimension, value)) return dimension;
    return { name: dimension.name, when: dimension.when, kind: 'numbers', values: [value] } as const;
  });
  const points = space.points?.map((point) =>
    point.map((level, axis) => (dimensions[axis] === space.dimensions[axis] || level === INACTIVE ? level : 0)),
  );
  return {
    ...space,
    dimensions,
    points: points && [...new Map(points.map((point) => [pointKey(point), point])).values()],
  };
}
