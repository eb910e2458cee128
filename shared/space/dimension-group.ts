import { Random } from '../numerics/random';
import { sum } from '../numerics/statistics';
import { type Box, intervalHas, type Point, pointKey } from './box';
import {
  anywhereIn,
  cellOf,
  type Descent,
  descend,
  EVEN,
  LOGARITHMIC,
  type Measure,
  narrowAll,
  pave,
  type SearchCell,
  widthOf,
} from './cell';
import { type SpaceRule, Work } from './rules';
import { type CountEstimate, indexHolding, MOST_ERROR, meanOf, runningTotals, sharesOf } from './size';

/** The most descents that one estimate of the group's size is made from. */
const MOST_DESCENTS = 4000;
/** The spread of fewer weights than this says too little about their mean. */
const LEAST_HITS = 100;
const MOST_DEAD_ENDS = 20;
/** A chain takes this many steps for each point that is wanted, and some more to forget where it began. */
const STEPS_PER_POINT = 3;
const WARMUP_STEPS = 500;
/** A small step of the chain draws at most this many axes again. */
const MOST_FREED_AXES = 4;

type ProposeDescent = (random: Random, work: Work, mostDeadEnds?: number) => Descent | undefined;

/** The valid points of a box, on axes that rules tie to each other and to no others. */
export class DimensionGroup {
  /** There are at least `least` points and at most `most`. Where they differ, `count` is an estimate. */
  readonly size: CountEstimate & { readonly least: number; readonly most: number };
  /** The cells hold only valid points, so the count is exact and `pointAt` can number them. */
  readonly isPaved: boolean;
  private readonly root: SearchCell | undefined;
  private readonly cells: readonly SearchCell[];
  /** How many points lie in each cell and those before it. */
  private readonly ends: readonly number[];
  private readonly found = new Map<string, Point>();
  private propose?: ProposeDescent;

  /** `known` are valid points of the space, and `effort` is the work of each stage. */
  constructor(
    readonly axes: readonly number[],
    private readonly rules: readonly SpaceRule[],
    box: Box,
    known: readonly Point[],
    private readonly effort: number,
  ) {
    const work = new Work(effort);
    this.root = narrowAll(cellOf(box, rules, work), axes, work);
    this.cells = pave(this.root, axes, new Work(effort));
    const volumes = this.cells.map((cell) => axes.reduce((product, axis) => product * widthOf(cell.box[axis]), 1));
    this.ends = runningTotals(volumes);
    const most = sum(volumes);
    this.isPaved = this.cells.every(({ open }) => open.length === 0) && Number.isFinite(most);
    if (this.isPaved) {
      this.size = { count: most, error: 0, least: most, most };
      return;
    }
    for (const point of known) if (axes.every((axis) => intervalHas(box[axis], point[axis]))) this.remember(point);
    const valid = this.cells.find(({ open }) => open.length === 0);
    if (valid) this.remember(valid.box.map(({ low }) => low));
    const { count, error } = this.estimate(this.root as SearchCell);
    const least = Math.max(this.found.size, sum(volumes.filter((_, index) => this.cells[index].open.length === 0)));
    this.size = { count: Math.min(Math.max(count, least), most), error, least, most };
  }

  /** The group must be paved. */
  pointAt(rank: number): Point {
    const index = indexHolding(this.ends, rank);
    const { box } = this.cells[index];
    const point = box.map(({ low }) => low);
    let rest = rank - (this.ends[index - 1] ?? 0);
    for (const axis of this.axes) {
      point[axis] += rest % widthOf(box[axis]);
      rest = Math.floor(rest / widthOf(box[axis]));
    }
    return point;
  }

  /** A function that draws one point at each call, and is good for about `count` calls. Some point must be known. */
  source(random: Random, count: number): () => Point {
    if (this.isPaved) {
      const cellAt = (rank: number): SearchCell => this.cells[indexHolding(this.ends, rank)];
      return () => anywhereIn(cellAt(random.below(this.size.count)).box, this.axes, random).point;
    }
    const pool = this.runChain(random, count);
    let left: Point[] = [];
    return () => {
      if (left.length === 0) left = random.shuffle(pool);
      return left.pop() as Point;
    };
  }

  /** The point itself if it is valid here, or else one that differs from it on a few axes. */
  mend(point: Point, random: Random, work: Work): Point | undefined {
    return this.redraw(point, [], random, work) ?? this.redraw(point, this.someAxes(1, random), random, work);
  }

  /**
   * Different points, from a chain that jumps to a fresh descent by the Metropolis-Hastings rule, and otherwise draws
   * a few axes again. Jumps spread well over few axes. Small steps spread over many, and need only one known point.
   */
  private runChain(random: Random, count: number): Point[] {
    const onlyJumps = this.size.error <= MOST_ERROR;
    const stepping = new Work(2 * this.effort);
    const jumping = onlyJumps ? stepping : new Work(this.effort / 2);
    const starts = [...this.found.values()];
    const visited: Point[] = [];
    let [point, logWeight]: [Point, number] = [starts[random.below(starts.length)], -Infinity];
    while (visited.length < WARMUP_STEPS + STEPS_PER_POINT * count && !stepping.isSpent) {
      const jump = this.propose?.(random, jumping);
      if (jump && !(jump.logWeight - logWeight < Math.log(random.uniform()))) ({ point, logWeight } = jump);
      else if (!onlyJumps) point = this.redraw(point, this.someAxes(2, random), random, stepping) ?? point;
      visited.push(point);
    }
    const settled = visited.slice(Math.min(WARMUP_STEPS, visited.length / 4));
    const pool = new Map<string, Point>();
    for (const each of settled) pool.set(this.keyOf(each), each);
    for (const each of [...visited, ...random.shuffle(starts)]) if (pool.size < count) pool.set(this.keyOf(each), each);
    return [...pool.values()];
  }

  private someAxes(least: number, random: Random): number[] {
    let count = least;
    while (count < MOST_FREED_AXES && random.uniform() < 1 / 3) count++;
    return random.sample(this.axes, count);
  }

  private redraw(point: Point, axes: readonly number[], random: Random, work: Work): Point | undefined {
    const whole = (this.root as SearchCell).box;
    const box = point.map((level, axis) => (axes.includes(axis) ? whole[axis] : { low: level, high: level }));
    const cell = cellOf(box, this.rules, work);
    return cell && descend(cell, { axes, measure: EVEN, random, work, mostDeadEnds: MOST_DEAD_ENDS })?.point;
  }

  /**
   * Knuth's (1975) estimate by three ways of descending. The steadiest is kept, unless another saw points that it missed.
   * Starting from the cells finds what is hidden in a corner, and starting from the root meets fewer dead ends.
   */
  private estimate(root: SearchCell): CountEstimate {
    const random = new Random(0, 'size');
    const [best, ...others] = [
      this.proposalIn(this.cells, EVEN),
      this.proposalIn([root], EVEN),
      this.proposalIn([root], LOGARITHMIC),
    ]
      .map((propose) => {
        const work = new Work(this.effort);
        const logWeights: number[] = [];
        while (logWeights.length < MOST_DESCENTS && !work.isSpent) {
          // Until a valid point is found, it is worth backing out of more and more dead ends.
          const descent = propose(random, work, this.found.size > 0 ? 0 : MOST_DEAD_ENDS * logWeights.length);
          if (descent) this.remember(descent.point);
          logWeights.push(descent?.logWeight ?? -Infinity);
        }
        return { propose, ...meanOf(logWeights) };
      })
      .sort((left, right) => left.error - right.error || 0);
    this.propose = best.propose;
    const hasMissed = others.some(({ count, error }) => count * (1 - 2 * error) > best.count * (1 + 3 * best.error));
    return { count: best.count, error: hasMissed || best.hits < LEAST_HITS ? 1 : best.error };
  }

  /** Picks a cell by its volume, and descends in it. */
  private proposalIn(cells: readonly SearchCell[], measure: Measure): ProposeDescent {
    const { axes } = this;
    const logs = cells.map(({ box }) => axes.reduce((total, axis) => total + Math.log(widthOf(box[axis])), 0));
    const shares = sharesOf(logs);
    const ends = runningTotals(shares);
    const total = ends[ends.length - 1];
    return (random, work, mostDeadEnds = MOST_DEAD_ENDS) => {
      const index = indexHolding(ends, random.uniform() * total);
      work.spend(cells[index].box.length);
      const descent = descend(cells[index], { axes, measure, random, work, mostDeadEnds });
      return descent && { point: descent.point, logWeight: descent.logWeight + Math.log(total / shares[index]) };
    };
  }

  private remember(point: Point): void {
    this.found.set(this.keyOf(point), point);
  }

  private keyOf(point: Point): string {
    return pointKey(this.axes.map((axis) => point[axis]));
  }
}
