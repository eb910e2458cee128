// A smooth model cannot place a cliff, such as the rate at which a server saturates. Bisection can, and needs no model.
import { indexesBelow } from '../numerics/vectors';
import type { Point } from '../space/box';
import { INACTIVE, isNumeric, ratioOffsetOf } from '../space/dimension';
import type { Space } from '../space/space';
import type { Standing } from './prospects';

/** A gap is cut into this many parts to find candidates in it. It is even, so that the middle is among them. */
const PARTS = 16;

/** On one axis, the levels of the leader and of its next neighbour in that line, which misses the goal. */
interface Gap {
  readonly axis: number;
  readonly met: number;
  readonly missed: number;
}

/** The unmeasured gaps beside the leader, each of which holds the edge of what meets the goal. */
export class Edges {
  private readonly leader: Point = [];
  private readonly gaps: Gap[] = [];

  /** The leader comes first among the `standings`. */
  constructor(
    private readonly space: Space,
    standings: readonly Standing[],
  ) {
    if (standings[0]?.shortfall !== 0) return;
    const points = standings.map(({ configuration }) => space.pointOf(configuration) as Point);
    [this.leader] = points;
    const neighbours = new Map<string, Gap & { readonly meets: boolean }>();
    for (const [index, point] of points.entries()) {
      const axis = this.axisTo(point);
      if (axis === undefined) continue;
      const [met, missed] = [this.leader[axis], point[axis]];
      const side = `${axis} ${missed > met}`;
      if (Math.abs(missed - met) >= Math.abs((neighbours.get(side)?.missed ?? Number.NaN) - met)) continue;
      neighbours.set(side, { axis, met, missed, meets: standings[index].shortfall === 0 });
    }
    this.gaps = [...neighbours.values()].filter((gap) => !gap.meets && this.pointsIn(gap).length > 0);
  }

  /** Valid points that are spread over the gaps. */
  points(): Point[] {
    return this.gaps.flatMap((gap) => this.pointsIn(gap));
  }

  /**
   * The chance of meeting the goal, if the edge may be anywhere in the gap. It is 0 beyond the gap, until that is
   * closed. Undefined for a point that is not in line with any.
   */
  chanceAt(point: Point): number | undefined {
    const axis = this.gaps.length > 0 ? this.axisTo(point) : undefined;
    const gap = this.gaps.find((each) => each.axis === axis && (point[axis] - each.met) * (each.missed - each.met) > 0);
    if (!gap) return undefined;
    const [met, missed, here] = [gap.met, gap.missed, point[gap.axis]].map((level) => this.placeOf(gap.axis, level));
    return Math.max(0, (missed - here) / (missed - met));
  }

  /** The one number in which the point differs from the leader, if it differs in nothing else. */
  private axisTo(point: Point): number | undefined {
    const axis = point.findIndex((level, at) => level !== this.leader[at]);
    const isAlone = axis >= 0 && axis === point.findLastIndex((level, at) => level !== this.leader[at]);
    const isActive = point[axis] !== INACTIVE && this.leader[axis] !== INACTIVE;
    return isAlone && isActive && isNumeric(this.space.dimensions[axis]) ? axis : undefined;
  }

  private pointsIn({ axis, met, missed }: Gap): Point[] {
    const offset = ratioOffsetOf(this.space.dimensions[axis]);
    const [from, to] = [met, missed].map((level) => this.placeOf(axis, level));
    const levels = indexesBelow(PARTS)
      .map((part) => from + ((to - from) * part) / PARTS)
      .map((place) => Math.round(offset === undefined ? place : Math.exp(place) - offset));
    return [...new Set(levels)]
      .filter((level) => level !== met && level !== missed)
      .map((level) => this.leader.with(axis, level))
      .filter((point) => this.space.isValid(point));
  }

  private placeOf(axis: number, level: number): number {
    const offset = ratioOffsetOf(this.space.dimensions[axis]);
    return offset === undefined ? level : Math.log(level + offset);
  }
}
