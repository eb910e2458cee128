import { boxOfGiven } from '../advice/search';
import { hasValue, type Observations, observe } from '../models/data/observations';
import { learnFailureRules } from '../models/failure-rules';
import { type Feasibility, feasibilityOf, fitFeasibility } from '../models/feasibility';
import { selectionFor } from '../models/fit-model';
import { encodingWithPriors } from '../models/prior';
import { Random } from '../numerics/random';
import { indexOfLargest } from '../numerics/vectors';
import { type Box, type Point, pointKey } from '../space/box';
import type { Encoding, Row } from '../space/encoding';
import { evaluateNumber, parseExpression } from '../space/expression';
import { Space } from '../space/space';
import { type Choice, isConclusive, isCutOff, type Sample } from '../study/sample';
import type { Goal, Problem } from '../study/study';

/** How many points are looked at for each one drawn, once some deployments have failed. */
const OVERDRAW = 8;
/** A point's score is multiplied by its chance of ending `ok` to this power, so that risky points are seldom chosen. */
export const FEASIBILITY_POWER = 4;
/** How many points are drawn uniformly, among which the first rounds find those farthest apart. */
const SPREAD_POOL = 700;
const MIN_SAMPLES_TO_FIT = 4;

/** All that a sampler knows at the start of a round, and the points that the round has taken since. */
export class SamplingRound {
  readonly space: Space;
  /** Where points are drawn: the whole space, or the part with the goal's `given` values. */
  readonly box: Box;
  readonly encoding: Encoding;
  readonly random: Random;
  /** For each metric, over the same samples. Empty until a deployment ends `ok`. */
  readonly observations: readonly Observations[];
  readonly taken = new Map<string, Point>();
  private feasibility?: Feasibility;
  private failureRules?: (row: Row) => number;

  /** `goal` is given only to a round that pursues it. */
  constructor(
    readonly problem: Problem,
    readonly samples: readonly Sample[],
    readonly goal?: Goal,
  ) {
    const { scale } = selectionFor(problem);
    const complete = samples.filter(
      (sample) => isCutOff(sample) || problem.metrics.every(({ name }) => hasValue(sample, name)),
    );
    this.space = new Space(problem.space, [...problem.include, ...samples.map(({ configuration }) => configuration)]);
    this.box = goal ? boxOfGiven(this.space, goal.given) : this.space.whole;
    this.encoding = encodingWithPriors(problem, samples, scale);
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

  rowAt(point: Point): Row {
    return this.encoding.encode(this.space.configurationAt(point));
  }

  /** The chance that a deployment at each point ends `ok`. */
  chancesAt(points: readonly Point[]): number[] {
    if (!this.hasFailures()) return points.map(() => 1);
    if (this.goal) return this.chancesByRules(points.map((point) => this.rowAt(point)));
    const { space } = this.problem;
    this.feasibility ??= feasibilityOf(space, this.samples, fitFeasibility(space, this.samples));
    return this.feasibility(points.map((point) => this.space.configurationAt(point)));
  }

  /** The same under a goal, where a failure is pure waste, and rules are learned far sooner than a smooth model. */
  chancesByRules(rows: readonly Row[]): number[] {
    if (!this.hasFailures()) return rows.map(() => 1);
    if (!this.failureRules) {
      const known = this.samples.filter(isConclusive);
      const [tried, failed] = [
        known.map(({ configuration }) => this.encoding.encode(configuration)),
        known.map(({ status }) => status !== 'ok'),
      ];
      this.failureRules = learnFailureRules(this.encoding.columns, tried, failed, this.random);
    }
    return rows.map(this.failureRules);
  }

  /** The cost of an hour at each point: 1 when the study has no cost, and 0 where it cannot be worked out. */
  costsAt(points: readonly Point[]): number[] {
    if (this.problem.cost === undefined) return points.map(() => 1);
    const expression = parseExpression(this.problem.cost);
    return points.map((point) => {
      const cost = evaluateNumber(expression, this.space.configurationAt(point));
      return Number.isFinite(cost) ? Math.max(cost, 0) : 0;
    });
  }

  /** Up to `count` free points of the box, uniformly. */
  drawUniformly(count: number, box: Box = this.box): Point[] {
    return this.space.draw(this.random, count, box, new Set(this.taken.keys()));
  }

  /** The same, but seldom where deployments fail: weighted sampling by Efraimidis and Spirakis's keys. */
  draw(count: number, box?: Box): Point[] {
    if (!this.hasFailures()) return this.drawUniformly(count, box);
    const points = this.drawUniformly(OVERDRAW * count, box);
    return this.chancesAt(points)
      .map((chance, index) => ({
        index,
        key: -Math.log(1 - this.random.uniform()) / (chance ** FEASIBILITY_POWER + 1e-12),
      }))
      .sort((left, right) => left.key - right.key)
      .slice(0, count)
      .map(({ index }) => points[index]);
  }

  private hasFailures(): boolean {
    return this.samples.some((sample) => sample.status !== 'ok' && !isCutOff(sample));
  }
}

/** Too few deployments have ended `ok` for a model to tell where to look. */
export function isTooEarly({ observations }: SamplingRound): boolean {
  return (observations[0]?.values.length ?? 0) < MIN_SAMPLES_TO_FIT;
}

/** Maximin: each point is the farthest from all that are taken, less so where deployments are likely to fail. */
export function spreadOut(round: SamplingRound, count: number): Point[] {
  const pool = round.drawUniformly(SPREAD_POOL);
  const rows = pool.map((point) => round.rowAt(point));
  const chances = round.chancesAt(pool);
  const gaps = pool.map(() => round.encoding.columns.length + 1);
  const keepAwayFrom = (taken: Row): void => {
    for (const [index, row] of rows.entries())
      gaps[index] = Math.min(gaps[index], distance(round.encoding, row, taken));
  };
  for (const point of round.taken.values()) keepAwayFrom(round.rowAt(point));

  return Array.from({ length: Math.min(count, pool.length) }, () => {
    const farthest = indexOfLargest(gaps.map((gap, index) => (gap < 0 ? gap : gap * chances[index])));
    keepAwayFrom(rows[farthest]);
    gaps[farthest] = -1;
    return pool[farthest];
  });
}

/** The sum over columns, where two categories are 1 apart. */
function distance({ columns }: Encoding, left: Row, right: Row): number {
  let total = 0;
  for (let column = 0; column < columns.length; column++) total += Math.min(1, Math.abs(left[column] - right[column]));
  return total;
}

export interface Proposal {
  /** Different valid points that have not been taken. Fewer than were asked for are topped up at random. */
  readonly points: readonly Point[];
  /** JSON that a sampler hands to its next round, such as a tree. */
  readonly state?: unknown;
  /** Each metric's typical error, from a sampler that learns it along the way. */
  readonly errors?: Readonly<Record<string, number>>;
}

/** One way of choosing what to deploy next. The same samples and state give the same proposal. */
export interface Sampler {
  /** How many deployments it would like in the next round, when the study does not say. */
  batchSize(problem: Problem, sampleCount: number): number;
  propose(round: SamplingRound, count: number, state: unknown): Proposal;
}

/** The first round's size, and the least size of any other. */
const FIRST_BATCH = 6;
const MIN_BATCH = 3;

/** Rounds grow with the study, so that their number, and the time spent choosing, grows only with its logarithm. */
export function growingBatch(sampleCount: number, growth: number): number {
  return Math.max(FIRST_BATCH - sampleCount, MIN_BATCH, Math.round(growth * sampleCount));
}

export interface Exploration {
  /** Empty only when `exhausted` says why. */
  readonly choices: readonly Choice[];
  /** Why there is nothing more to explore. `space` is proved, and `search` is not. */
  readonly exhausted?: 'space' | 'search' | 'target-error';
  readonly state: unknown;
  /** Each metric's typical error, as a fraction, from the samples before this round. Absent while there are too few. */
  readonly errors?: Readonly<Record<string, number>>;
}
