import type { Configuration } from '../space/dimension';
import type { Change, Verdict } from './comparison';
import type { Problem } from './study';

/** How a study's answer stands to the configuration that runs today. */
export interface BaselineFindings {
  /**
   * By the goal's objective. `same`: keep what you have. `worse`: today's configuration does not meet the goal, and
   * meeting it has a price.
   */
  readonly verdict: Verdict;
  /**
   * The answer against the baseline, from pairs alone, so it is empty when there were too few. With the verdict
   * `inconclusive` it is the challenger against the baseline.
   */
  readonly metrics: Readonly<Record<string, Change>>;
  /** The answer's values of the settings in which it differs from the baseline. */
  readonly changes: Configuration;
  /** What was measured in turns with the baseline, whether or not it became the answer. */
  readonly challenger?: Challenger;
  /** All of it in plain sentences. */
  readonly text: string;
}

export interface Challenger {
  readonly changes: Configuration;
  /** How many pairs ended `ok` on both sides. */
  readonly pairs: number;
  readonly metrics: Readonly<Record<string, Change>>;
  readonly objective?: Change;
}

/** A verdict needs this many pairs. */
export const LEAST_PAIRS = 3;
const MOST_PAIRS_BY_DEFAULT = 10;
const BUDGET_PER_PAIR = 6;
/** Pairs always leave this many deployments: a first control, and a few configurations to choose among. */
const LEAST_EXPLORED = 4;

/** The deployments that a study with a baseline keeps for pairs, unless its goal says otherwise. */
export function defaultPairedDeployments(budget: number): number {
  const wanted = Math.min(MOST_PAIRS_BY_DEFAULT, Math.max(LEAST_PAIRS, Math.ceil(budget / BUDGET_PER_PAIR)));
  return 2 * Math.max(0, Math.min(wanted, Math.floor((budget - LEAST_EXPLORED) / 2)));
}

/**
 * A baseline asks for something better, so without a goal it implies one: the best value of the first metric. It also
 * asks for a verdict, so a goal that verifies at all is given enough pairs for one, if the budget has room.
 */
export function withImpliedGoal(problem: Problem): Problem {
  const { baseline, goal, budget } = problem;
  if (!baseline || goal?.verify === 0) return problem;
  const verify = defaultPairedDeployments(budget.deployments);
  if (goal) return { ...problem, goal: { ...goal, verify: Math.max(goal.verify, Math.min(verify, 2 * LEAST_PAIRS)) } };
  const [{ name, better }] = problem.metrics;
  const direction = better === 'lower' ? 'minimize' : 'maximize';
  return { ...problem, goal: { direction, objective: name, require: [], given: {}, verify } };
}
