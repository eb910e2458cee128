import { Criteria, type Reference, referenceOf } from '../advice/criteria';
import { normalScores } from '../advice/goal-evaluator';
import { mediansOf, type SampleGroup } from '../advice/sample-groups';
import { Random } from '../numerics/random';
import { extent, sum } from '../numerics/statistics';
import { type Configuration, isLogScaled } from '../space/dimension';
import type { Expression, Scope } from '../space/expression';
import type { Goal } from '../study/study';
import { GoalProcess, type Guess } from './goal-process';
import type { SamplingRound } from './sampling-round';

/** An expectation is a sum over this many scenarios for each metric in it. */
const SCENARIOS_PER_METRIC = 24;
/** Scenarios are spread this much wider than the beliefs, and weighted back, since late gains all lie in the tails. */
const WIDENING = 0.8;

/** What deploying a configuration may bring. */
export interface Prospect {
  /** The expected improvement on the leader, should the configuration meet the requirements. */
  readonly gain: number;
  /** The chance that it meets them. */
  readonly chance: number;
}

/** A configuration within `given`, by its measurements or by what is supposed of it. */
export interface Standing {
  readonly configuration: Configuration;
  /** 0 if it meets the goal, and infinite if it does not run. */
  readonly shortfall: number;
  readonly loss: number;
}

/** Scenarios for some of the processes, by their indexes. */
interface Scenarios {
  readonly processes: readonly number[];
  /** For each of those and each scenario, how many deviations the metric lies from its mean. */
  readonly steps: readonly (readonly number[])[];
  /** They add up to 1. */
  readonly weights: readonly number[];
}

/**
 * Judges configurations by expected improvement under the requirements (Gardner et al., 2014). Until something meets
 * the requirements, the improvement is in how far they are missed. Some deployment must have ended `ok`.
 */
export class Prospects {
  /** One for each metric that the goal names. */
  readonly processes: readonly GoalProcess[];
  /** The leader comes first. */
  readonly standings: Standing[];
  private readonly criteria: Criteria;
  private readonly baseline?: Reference;
  private readonly ofObjective: Scenarios;
  private readonly ofEachRequirement: readonly Scenarios[];
  private readonly ofAllRequirements: Scenarios;
  /** Gains are ratios where the objective is measured or spread by ratio, and differences where it is plain. */
  private readonly isByRatio: boolean;

  constructor(round: SamplingRound, goal: Goal, groups: readonly SampleGroup[]) {
    const { problem, samples, observations, space, random } = round;
    this.criteria = new Criteria(goal, problem.cost);
    this.baseline = referenceOf(samples.filter(({ purpose }) => purpose === 'control'));
    const { objectiveExpression: objective, requirements } = this.criteria;
    const named = [objective, ...requirements].flatMap(({ names }) => names);
    const ran = groups.find(({ ok }) => ok.length > 0) as SampleGroup;
    this.processes = problem.metrics.flatMap(({ name }, index) => {
      if (!named.includes(name)) return [];
      const [atLowest, atHighest] = extent(observations[index].values).map((value) =>
        this.criteria.loss(this.scopeOf(ran.configuration, { ...mediansOf(ran), [name]: value })),
      );
      return new GoalProcess(name, observations[index], Math.sign(atHighest - atLowest) || 0, random);
    });
    this.ofObjective = this.scenariosFor([objective]);
    this.ofEachRequirement = requirements.map((requirement) => this.scenariosFor([requirement]));
    this.ofAllRequirements = this.scenariosFor(requirements);

    this.standings = groups
      .filter(({ configuration }) => this.criteria.isGiven(configuration) && space.validPointOf(configuration))
      .filter(({ ok, hasFailed }) => hasFailed || ok.length > 0)
      .map((group) => this.standingOf(group.configuration, group.hasFailed ? undefined : mediansOf(group)))
      .sort(byStanding);
    const losses = this.standings.map(({ loss }) => loss).filter(Number.isFinite);
    const hasOneSign = losses.every((loss) => loss * losses[0] > 0);
    const isSpreadByRatio = space.dimensions.some((each) => isLogScaled(each) && objective.names.includes(each.name));
    this.isByRatio = hasOneSign && (this.ofObjective.processes.length > 0 || isSpreadByRatio);
  }

  /** `guesses` are those of `processes`. */
  of(configuration: Configuration, guesses: readonly Guess[]): Prospect {
    const { criteria, standings } = this;
    const values: Record<string, number> = Object.create(null);
    const scope = this.scopeOf(configuration, values);
    const expected = ({ processes, steps, weights }: Scenarios, outcome: () => number): number => {
      let total = 0;
      for (let scenario = 0; scenario < weights.length; scenario++) {
        for (let at = 0; at < processes.length; at++) {
          const process = this.processes[processes[at]];
          values[process.metric] = process.valueAt(guesses[processes[at]], steps[at][scenario]);
        }
        total += weights[scenario] * outcome();
      }
      return total;
    };
    const [leader] = standings;
    if (leader?.shortfall !== 0) {
      const toBeat = Math.min(leader?.shortfall ?? Number.POSITIVE_INFINITY, criteria.requirements.length + 1);
      return {
        gain: expected(this.ofAllRequirements, () => Math.max(0, toBeat - criteria.shortfall(scope))),
        chance: 1,
      };
    }
    const gain = expected(this.ofObjective, () => this.gainOver(leader.loss, criteria.loss(scope)));
    const chance = criteria.requirements.reduce(
      (product, { evaluate }, index) =>
        product && product * expected(this.ofEachRequirement[index], () => Number(evaluate(scope) !== false)),
      gain > 0 ? 1 : 0,
    );
    return { gain, chance };
  }

  /** Takes the configuration to have measured just what is expected, so that the rest of a batch goes elsewhere. */
  suppose(configuration: Configuration, guesses: readonly Guess[]): void {
    const metrics = this.processes.map((process, at) => [process.metric, process.valueAt(guesses[at], 0)]);
    this.standings.push(this.standingOf(configuration, Object.fromEntries(metrics)));
    this.standings.sort(byStanding);
  }

  private gainOver(toBeat: number, loss: number): number {
    if (!(loss < toBeat && Number.isFinite(loss))) return 0;
    return this.isByRatio && loss * toBeat > 0
      ? Math.abs(Math.log(loss / toBeat))
      : (toBeat - loss) / (Math.abs(toBeat) || 1);
  }

  private standingOf(configuration: Configuration, metrics: Record<string, number> | undefined): Standing {
    const scope = metrics && this.scopeOf(configuration, metrics);
    const loss = scope ? this.criteria.loss(scope) : Number.NaN;
    return scope && Number.isFinite(loss)
      ? { configuration, loss, shortfall: this.criteria.shortfall(scope) }
      : { configuration, loss: Number.POSITIVE_INFINITY, shortfall: Number.POSITIVE_INFINITY };
  }

  private scopeOf(configuration: Configuration, metrics: Readonly<Record<string, number>>): Scope {
    return this.criteria.scopeOf(configuration, metrics, this.baseline);
  }

  /** A Latin hypercube with importance weights. An expression without metrics has one scenario. */
  private scenariosFor(expressions: readonly Expression[]): Scenarios {
    const names = expressions.flatMap((expression) => expression.names);
    const processes = this.processes.flatMap(({ metric }, index) => (names.includes(metric) ? index : []));
    const width = 1 + WIDENING / Math.max(1, processes.length);
    const scores = normalScores(Math.max(1, SCENARIOS_PER_METRIC * processes.length)).map((score) => width * score);
    const steps = processes.map((index) => new Random(0, 'scenarios', index).shuffle(scores));
    const densities = scores.map((_, scenario) =>
      Math.exp(((1 / width ** 2 - 1) / 2) * sum(steps.map((ofMetric) => ofMetric[scenario] ** 2))),
    );
    return { processes, steps, weights: densities.map((density) => density / sum(densities)) };
  }
}

function byStanding(left: Standing, right: Standing): number {
  return left.shortfall - right.shortfall || left.loss - right.loss || 0;
}
