import { groupSamples, type SampleGroup } from '../advice/sample-groups';
import { type Effort, searchSpace } from '../advice/search';
import { growPartition } from '../models/regressors/tree';
import { indexOfLargest } from '../numerics/vectors';
import { activeLevelCount, type Point, pointKey } from '../space/box';
import { type Configuration, changesFrom, configurationKey } from '../space/dimension';
import type { Row } from '../space/encoding';
import { MOST_STARTS } from '../study/budget';
import type { Goal } from '../study/study';
import { costFactorsOf, dta } from './dta';
import { Edges } from './edges';
import type { Guess } from './goal-process';
import { priorStarts } from './prior-starts';
import { Prospects } from './prospects';
import { regionsOf } from './regions';
import { FEASIBILITY_POWER, type Proposal, type Sampler, type SamplingRound, spreadOut } from './sampling-round';
import { errorsOf, PosteriorCovariance, surrogatesFor } from './surrogate';

// The constants from here to the blank line are checked by `npm run bench:tuning`.
/** Once the leader has stood for this many deployments, every `TURN`th goes to another region than the leader's. */
const PATIENCE = 5;
const TURN = 3;
/** Each round adds this fraction of the samples so far, and at least one. */
const GROWTH = 0.04;

/** Each setting that differs from a baseline multiplies a score by this. It is tuned by `npm run bench:verdicts`. */
const CHANGE_DISCOUNT = 0.8;
/** This search runs in every round, so it is shorter than the one for the final answer. */
const EFFORT: Effort = { mostTriedInFull: 1000, randomStarts: 500, maxGenerations: 10 };
const PARENTS = 12;
/** A batch is chosen among this many candidates, since their prospects are worked out again after each pick. */
const SHORTLIST = 300;
/** The held-out error takes longer than the search, so it is worked out once in this many deployments. */
const ERRORS_EVERY = 8;

interface Candidate {
  readonly point: Point;
  readonly configuration: Configuration;
  readonly row: Row;
  /** The chance that a deployment here ends `ok`. */
  readonly running: number;
  guesses: readonly Guess[];
  score: number;
}

/** How `dta` chooses under a goal: within `given`, and by what may beat the best so far. It may find none. */
export const pursuit: Sampler = {
  batchSize: (_problem, sampleCount) => Math.max(1, Math.floor(GROWTH * sampleCount)),

  propose(round, count, state) {
    const groups = groupSamples(round.samples);
    if (round.observations.length === 0 || groups.size < startCountOf(round)) return { points: startsOf(round, count) };
    const points = new Pursuit(round, groups).pick(count);
    const idle = points.length > 0 ? count - points.length : 0;
    // Slots of the round that would stand idle improve the model.
    const rest = idle > 0 ? dta.propose(round, idle, state).points : [];
    return { points: [...points, ...rest], errors: points.length > 0 ? errorsIfDue(round, count) : undefined };
  },
};

function startCountOf({ box }: SamplingRound): number {
  return Math.min(MOST_STARTS, 2 * box.filter((interval) => activeLevelCount(interval) > 1).length);
}

/**
 * The first points of a study, and all of them until one runs. Points that lie far apart are corners, which tell little
 * of where the best is. They are worth it only when the starts are very few, or have all failed.
 */
function startsOf(round: SamplingRound, count: number): Point[] {
  const expected = priorStarts(round, count);
  const left = count - expected.length;
  const isRandom = startCountOf(round) === MOST_STARTS && round.samples.length < MOST_STARTS;
  return [...expected, ...(isRandom ? round.draw(left) : spreadOut(round, left))];
}

function errorsIfDue(round: SamplingRound, count: number): Proposal['errors'] {
  return round.samples.length % ERRORS_EVERY < count ? errorsOf(round, surrogatesFor(round)) : undefined;
}

/** One round's choosing. */
class Pursuit {
  private readonly goal: Goal;
  private readonly prospects: Prospects;
  private edges: Edges;

  constructor(
    private readonly round: SamplingRound,
    private readonly sampleGroups: ReadonlyMap<string, SampleGroup>,
  ) {
    this.goal = round.goal as Goal;
    this.prospects = new Prospects(round, this.goal, [...sampleGroups.values()]);
    this.edges = new Edges(round.space, this.prospects.standings);
  }

  /** Takes up to `count` points, each as though those before it had measured what is expected (Ginsbourger et al., 2010). */
  pick(count: number): Point[] {
    const { round, prospects } = this;
    const isAwayTurn = this.awayTurns();
    const ranked = this.search();
    const isAway = Array.from({ length: count }, (_, pick) => isAwayTurn(pick)).includes(true)
      ? this.awayFromLeader(ranked)
      : () => false;
    const shortlist = [
      ...new Set([...ranked.slice(0, SHORTLIST), ...ranked.filter(isAway).slice(0, SHORTLIST / TURN)]),
    ];
    const rows = shortlist.map(({ row }) => row);
    const costFactors = costFactorsOf(
      round,
      round.costsAt(shortlist.map(({ point }) => point)).map((cost) => ({ cost, chance: 1 })),
    );
    let covariances: PosteriorCovariance[] | undefined;

    const points: Point[] = [];
    while (points.length < count) {
      const scores = shortlist.map(({ point, score }, at) => (round.isFree(point) ? score * costFactors[at] : 0));
      const away = scores.map((score, at) => (isAwayTurn(points.length) && isAway(shortlist[at]) ? score : 0));
      const best = indexOfLargest(away.some((score) => score > 0) ? away : scores);
      if (!(scores[best] > 0)) break;
      round.take(shortlist[best].point);
      points.push(shortlist[best].point);
      if (points.length === count) break;

      prospects.suppose(shortlist[best].configuration, shortlist[best].guesses);
      this.edges = new Edges(round.space, prospects.standings);
      covariances ??= prospects.processes.map(({ posterior }) => new PosteriorCovariance(posterior, rows));
      for (const covariance of covariances) covariance.pick(best);
      const variances = covariances.map((covariance) => covariance.trueVariances());
      for (const [at, candidate] of shortlist.entries()) {
        candidate.guesses = candidate.guesses.map(({ mean }, process) => ({ mean, variance: variances[process][at] }));
        candidate.score = this.scoreOf(candidate);
      }
    }
    return points;
  }

  /** Free points, the most promising first. */
  private search(): Candidate[] {
    const { round, sampleGroups, prospects } = this;
    const leaderKey = round.space
      .validPointsOf(prospects.standings.slice(0, 1).map((each) => each.configuration))
      .map(pointKey)[0];
    let leader: Candidate | undefined;
    const ranked = searchSpace<Candidate>(
      { space: round.space, sampleGroups },
      {
        given: this.goal.given,
        effort: EFFORT,
        random: round.random,
        starts: this.edges.points(),
        evaluate: (configurations, points) => {
          const candidates = this.candidatesAt(configurations, points);
          leader ??= candidates.find(({ point }) => pointKey(point) === leaderKey);
          return candidates;
        },
        compare: (left, right) => right.score - left.score,
        // The leader itself promises nothing, but its neighbours often do.
        parentsAmong: (ranked) => [...(leader ? [leader] : []), ...ranked.slice(0, PARENTS - 1)],
      },
    );
    return ranked.filter(({ point }) => round.isFree(point));
  }

  private candidatesAt(configurations: readonly Configuration[], points: readonly Point[]): Candidate[] {
    const { round, prospects } = this;
    const rows = configurations.map((configuration) => round.encoding.encode(configuration));
    const guesses = prospects.processes.map((process) => process.guesses(rows));
    const chances = round.chancesByRules(rows);
    return points.map((point, at) => {
      const guessed = guesses.map((ofProcess) => ofProcess[at]);
      const candidate = {
        point,
        configuration: configurations[at],
        row: rows[at],
        running: chances[at],
        guesses: guessed,
      };
      return { ...candidate, score: this.scoreOf(candidate) };
    });
  }

  private scoreOf({ point, configuration, running, guesses }: Omit<Candidate, 'score'>): number {
    const { gain, chance } = this.prospects.of(configuration, guesses);
    const { baseline } = this.round.problem;
    const changes = baseline ? Object.keys(changesFrom(baseline, configuration)).length : 0;
    return gain * CHANGE_DISCOUNT ** changes * (this.edges.chanceAt(point) ?? chance * running ** FEASIBILITY_POWER);
  }

  /** Which picks of this round go to another region. An open gap is closed first. */
  private awayTurns(): (pick: number) => boolean {
    const [leader] = this.prospects.standings;
    if (!leader || this.edges.points().length > 0) return () => false;
    const keys = [...this.sampleGroups.keys()];
    const stood = keys.length - 1 - keys.indexOf(configurationKey(leader.configuration));
    return (pick) => stood + pick >= PATIENCE && (stood + pick - PATIENCE) % TURN === 0;
  }

  /** Whether a candidate lies outside the leader's region of a fresh tree (Algorithm 2 of the paper). */
  private awayFromLeader(candidates: readonly Candidate[]): (candidate: Candidate) => boolean {
    const { observations, encoding } = this.round;
    const tree = growPartition({ ...observations[0].data, targets: observations.map(({ data }) => data.targets) });
    const leaderRow = encoding.encode(this.prospects.standings[0].configuration);
    const regions = regionsOf(tree, encoding, [leaderRow, ...candidates.map(({ row }) => row)]);
    const home = new Set(
      regions.find(({ members }) => members[0] === 0)?.members.map((member) => candidates[member - 1]),
    );
    return (candidate) => !home.has(candidate);
  }
}
