import { type Feasibility, feasibilityOf, fitFeasibility } from '../models/feasibility';
import { recipeFor } from '../models/fit-model';
import { encodingFor, hasValue, type Observations, observe } from '../models/observations';
import { Random } from '../numerics/random';
import { type Box, type Point, pointKey } from '../space/box';
import type { Encoding, Row } from '../space/encoding';
import { Space } from '../space/space';
import type { Sample } from '../study/sample';
import type { Problem } from '../study/study';

/** How many points are looked at for each one drawn, once some deployments have failed. */
const OVERDRAW = 8;
/** A point's appeal falls with this power of its chance of ending `ok`. */
export const CAUTION = 4;

/** All that a sampler knows at the start of a round, and the points that the round has taken since. */
export class Survey {
  readonly space: Space;
  readonly encoding: Encoding;
  readonly random: Random;
  /** For each metric, over the same samples. Empty until a deployment ends `ok`. */
  readonly observations: readonly Observations[];
  private readonly taken = new Map<string, Point>();
  private feasibility?: Feasibility;

  constructor(
    readonly problem: Problem,
    readonly samples: readonly Sample[],
  ) {
    const { scale } = recipeFor(problem);
    const complete = samples.filter((sample) => problem.metrics.every(({ name }) => hasValue(sample, name)));
    this.space = new Space(problem.space, [...problem.include, ...samples.map(({ configuration }) => configuration)]);
    this.encoding = encodingFor(problem.space, samples, scale);
    this.random = new Random(problem.seed, 'round', samples.length);
    this.observations = problem.metrics.flatMap(({ name }) => observe(complete, name, this.encoding, scale) ?? []);
    for (const { configuration } of samples) {
      const point = this.space.pointOf(configuration);
      if (point) this.take(point);
    }
  }

  /** False when the point was taken already. */
  take(point: Point): boolean {
    const isNew = this.isFree(point);
    this.taken.set(pointKey(point), point);
    return isNew;
  }

  isFree(point: Point): boolean {
    return !this.taken.has(pointKey(point));
  }

  takenPoints(): Point[] {
    return [...this.taken.values()];
  }

  rowAt(point: Point): Row {
    return this.encoding.encode(this.space.configurationAt(point));
  }

  /** The chance that a deployment at each point ends `ok`. */
  chancesAt(points: readonly Point[]): number[] {
    if (!this.hasFailures()) return points.map(() => 1);
    const { space } = this.problem;
    this.feasibility ??= feasibilityOf(space, this.samples, fitFeasibility(space, this.samples));
    return this.feasibility(points.map((point) => this.space.configurationAt(point)));
  }

  /** Up to `count` free points of the box, uniformly. */
  drawUniformly(count: number, box?: Box): Point[] {
    return this.space.draw(this.random, count, box, new Set(this.taken.keys()));
  }

  /** The same, but seldom where deployments fail: weighted sampling by Efraimidis and Spirakis's keys. */
  draw(count: number, box?: Box): Point[] {
    if (!this.hasFailures()) return this.drawUniformly(count, box);
    const points = this.drawUniformly(OVERDRAW * count, box);
    return this.chancesAt(points)
      .map((chance, index) => ({ index, key: -Math.log(1 - this.random.uniform()) / (chance ** CAUTION + 1e-12) }))
      .sort((left, right) => left.key - right.key)
      .slice(0, count)
      .map(({ index }) => points[index]);
  }

  private hasFailures(): boolean {
    return this.samples.some(({ status }) => status !== 'ok');
  }
}
