import { sum } from '../../../numerics/statistics';
import { indexOfLargest, itemsAt } from '../../../numerics/vectors';
import { type Point, pointKey } from '../../../space/box';
import {
  type Configuration,
  type Dimension,
  INACTIVE,
  isNumeric,
  levelCount,
  levelOf,
  valueAt,
  valueIn,
} from '../../../space/dimension';

/** A space that is a table's rows, of which a slice through the dimensions may hold few. */
export class TableRows {
  private readonly keys: ReadonlySet<string>;

  constructor(
    private readonly dimensions: readonly Dimension[],
    private readonly points: readonly Point[],
  ) {
    this.keys = new Set(points.map(pointKey));
  }

  has(configuration: Configuration): boolean {
    return this.keys.has(pointKey(this.pointOf(configuration)));
  }

  /** For each configuration, the row most like it among those with its values of the `kept` dimensions, if any has. */
  standInsFor(configurations: readonly Configuration[], kept: readonly Dimension[]): (Configuration | undefined)[] {
    const axes = kept.map((dimension) => this.dimensions.indexOf(dimension));
    const keyOf = (point: Point): string => pointKey(itemsAt(point, axes));
    const wanted = configurations.map((configuration) => this.pointOf(configuration));
    const candidates = new Map(wanted.map((point) => [keyOf(point), [] as Point[]]));
    for (const point of this.points) candidates.get(keyOf(point))?.push(point);
    return wanted.map((point) => {
      const rows = candidates.get(keyOf(point)) ?? [];
      const nearest = rows[indexOfLargest(rows.map((row) => -this.distanceBetween(row, point)))];
      return nearest && this.configurationAt(nearest);
    });
  }

  /** Each dimension adds up to 1. */
  private distanceBetween(point: Point, other: Point): number {
    return sum(
      this.dimensions.map((dimension, axis) => {
        const gap = Math.abs(point[axis] - other[axis]);
        return isNumeric(dimension) && Number.isFinite(gap) ? gap / levelCount(dimension) : Number(gap !== 0);
      }),
    );
  }

  /** A number between the table's values has no level. */
  private pointOf(configuration: Configuration): Point {
    return this.dimensions.map((dimension) => {
      const value = valueIn(configuration, dimension.name);
      return value === undefined ? INACTIVE : (levelOf(dimension, value) ?? Number.NaN);
    });
  }

  private configurationAt(point: Point): Configuration {
    return Object.fromEntries(
      this.dimensions.flatMap((each, axis) =>
        point[axis] === INACTIVE ? [] : [[each.name, valueAt(each, point[axis])]],
      ),
    );
  }
}
