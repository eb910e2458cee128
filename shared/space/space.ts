import { Random } from '../numerics/random';
import { activeLevelCount, type Box, boxHas, type Point, pointKey, wholeBox } from './box';
import { type Configuration, type Dimension, INACTIVE, levelOf, valueAt, valueIn } from './dimension';
import { Walker } from './walker';

/** Plain data, as it is kept in the store and in a model file. */
export interface SpaceDefinition {
  readonly dimensions: readonly Dimension[];
  readonly constraints: readonly string[];
  /** When the space is a table's rows, the only valid points. */
  readonly points?: readonly Point[];
}

export interface Size {
  readonly count: number;
  /** False when `count` is a seeded estimate. */
  readonly isExact: boolean;
}

const MAX_LISTED_POINTS = 50_000;
const MAX_LISTING_STEPS = 400_000;
const SIZE_WALKS = 2000;
const PLAIN_WALKS_PER_POINT = 30;
const PERSISTENT_TRIES = 4000;
const PERSISTENT_MISSES = 300;

/** All valid configurations. A small space is listed; a large one is only ever walked at random. */
export class Space {
  readonly dimensions: readonly Dimension[];
  readonly whole: Box;
  private readonly walker: Walker;
  private readonly isFullGrid: boolean;
  private listing?: { readonly points: readonly Point[] | undefined };
  private tableKeys?: ReadonlySet<string>;

  constructor(readonly definition: SpaceDefinition) {
    const { dimensions, constraints, points } = definition;
    this.dimensions = dimensions;
    this.whole = wholeBox(dimensions);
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

  /** Every valid point, or undefined when the space is too large to list. */
  list(): readonly Point[] | undefined {
    if (this.definition.points) return this.definition.points;
    if (this.isFullGrid && gridSize(this.whole) > MAX_LISTED_POINTS) return undefined;
    this.listing ??= { points: this.walker.enumerate(MAX_LISTED_POINTS, MAX_LISTING_STEPS) };
    return this.listing.points;
  }

  /** The number of valid configurations in the box. */
  size(box: Box = this.whole): Size {
    if (this.isFullGrid) return { count: gridSize(box), isExact: true };
    const listed = this.list();
    if (listed) return { count: listed.filter((point) => boxHas(box, point)).length, isExact: true };
    const count = this.estimateSize(box, SIZE_WALKS, 1) || this.estimateSize(box, PERSISTENT_MISSES, PERSISTENT_TRIES);
    return { count, isExact: false };
  }

  /**
   * Up to `count` different valid points of the box, none of whose `pointKey`s is in `taken`.
   * The draw is uniform, except that a space too large to list treats each branch of a condition alike.
   */
  draw(random: Random, count: number, box: Box = this.whole, taken: ReadonlySet<string> = new Set()): Point[] {
    const listed = this.list();
    if (listed) {
      const inside = random.sample(
        listed.filter((point) => boxHas(box, point)),
        count + taken.size,
      );
      return inside.filter((point) => !taken.has(pointKey(point))).slice(0, count);
    }
    const found = new Map<string, Point>();
    const findsNew = (tries: number): boolean => {
      const point = this.walker.walk(box, random, tries)?.point;
      if (!point) return false;
      const key = pointKey(point);
      if (taken.has(key) || found.has(key)) return false;
      found.set(key, point);
      return true;
    };
    for (let walks = 0; found.size < count && walks < PLAIN_WALKS_PER_POINT * count; walks++) findsNew(1);
    for (let misses = 0; found.size < count && misses < PERSISTENT_MISSES; ) {
      misses = findsNew(PERSISTENT_TRIES) ? 0 : misses + 1;
    }
    return [...found.values()];
  }

  private estimateSize(box: Box, walks: number, tries: number): number {
    const random = new Random(0, 'size');
    let total = 0;
    for (let walk = 0; walk < walks; walk++) total += this.walker.walk(box, random, tries)?.weight ?? 0;
    return Math.ceil(total / walks);
  }
}

function gridSize(box: Box): number {
  return box.reduce((product, interval) => product * activeLevelCount(interval), 1);
}
