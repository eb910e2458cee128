import { groupSamples, seriesOf } from '../advice/sample-groups';
import { withRoomForControls } from '../baseline/controls';
import { clamp, mean } from '../numerics/statistics';
import { isAtMost } from '../space/size';
import { Space } from '../space/space';
import { paidSamples, spendOf, totalSpend } from '../study/budget';
import type { Choice, Sample } from '../study/sample';
import { type Goal, type Problem, SAMPLER_CAPABILITIES } from '../study/study';

/** How a budget is shared out, in deployments from the study's start. It is drawn up again when the budget grows. */
export interface Schedule {
  readonly budget: number;
  /** From here on, exploring pursues the goal. That is from the start or never, except in a schedule of 0.1.0. */
  readonly leanFrom: number;
  /** With a baseline: from here on, exploring tries the leader with some of its changes undone. */
  readonly trimFrom?: number;
  readonly verifyFrom: number;
}

/** With a baseline, fewer deployments than this are not worth choosing a new challenger for. */
const LEAST_NEW_SEARCH = 6;
/** With a baseline, at most this share of the exploring tries which of the leader's changes can be undone. */
const MOST_TRIMMING_SHARE = 0.25;

/** Shares out what is left of the budget between exploring and verifying. */
export function drawSchedule(problem: Problem, samples: readonly Sample[]): Schedule {
  const { goal, include, baseline } = problem;
  const budget = problem.budget.deployments;
  if (!goal) return { budget, leanFrom: budget, verifyFrom: budget };
  if (baseline) return drawScheduleWithPairs(problem, goal, samples);
  const paid = paidSamples(samples).length;
  const left = budget - paid;
  const size = new Space(problem.space, include).size();
  const deployed = groupSamples(samples).size;
  const undeployed = size.count - deployed;
  const coversSpace = isAtMost(size, deployed + left);
  const leastExplored = coversSpace
    ? Math.max(0, undeployed)
    : paid > 0
      ? Math.ceil(left / 2)
      : Math.max(1, include.length);
  const verifyFrom = budget - clamp(left - leastExplored, 0, goal.verify);
  return { budget, leanFrom: pursuesGoal(problem, coversSpace) ? paid : verifyFrom, verifyFrom };
}

/** Here pairs come before covering the space, since without them there is no verdict. */
function drawScheduleWithPairs(problem: Problem, goal: Goal, samples: readonly Sample[]): Schedule {
  const { space, include } = problem;
  const budget = problem.budget.deployments;
  const paid = paidSamples(samples).length;
  // An extension that is too small for a new search and its pairs gives the challenger more pairs.
  if (seriesOf(samples).at(-1)?.isOpen && budget - paid < goal.verify + LEAST_NEW_SEARCH)
    return { budget, leanFrom: paid, verifyFrom: paid };

  const leastExplored = withRoomForControls(Math.max(1, include.length));
  const pairs = Math.floor(clamp(budget - Math.max(paid, leastExplored), 0, goal.verify) / 2);
  const verifyFrom = budget - 2 * pairs;
  const size = new Space(space, include).size();
  const undeployed = size.count - Math.max(1, groupSamples(samples).size);
  if (size.isExact && paid + withRoomForControls(undeployed) <= verifyFrom) {
    return { budget, leanFrom: pursuesGoal(problem, true) ? paid : verifyFrom, verifyFrom };
  }
  // Each trial halves the changes that are in doubt, and as many again allow for those that undo too much.
  const settings = space.dimensions.length - Object.keys(goal.given).length;
  const trials = Math.min(
    Math.ceil(2 * Math.log2(Math.max(1, settings))),
    Math.floor(MOST_TRIMMING_SHARE * (verifyFrom - paid)),
  );
  const trimFrom = Math.min(verifyFrom, Math.max(leastExplored, verifyFrom - trials));
  return { budget, leanFrom: pursuesGoal(problem, false) ? paid : trimFrom, trimFrom, verifyFrom };
}

/** Whether the study's goal, if it has one, steers its exploring. `coversSpace` says that the budget would deploy all. */
export function pursuesGoal({ sampler, budget, goal }: Problem, coversSpace: boolean): boolean {
  // A target error is about the whole space, so with one the goal does not steer.
  if (!goal || !SAMPLER_CAPABILITIES[sampler.name].followsGoal || budget.targetError !== undefined) return false;
  // The order is of no account when everything is sure to be deployed, and large rounds are quicker.
  return !coversSpace || budget.timeMs !== undefined || budget.cost !== undefined;
}

export function isPursuing({ leanFrom, verifyFrom, trimFrom = verifyFrom }: Schedule): boolean {
  return leanFrom < trimFrom;
}

/**
 * How many more deployments of the usual length may explore, so that `kept` of them can still verify within the
 * budget's time. The caller enforces the time itself. Infinite when nothing is kept, or nothing is known.
 */
export function roomInTime(problem: Problem, samples: readonly Sample[], kept: number): number {
  // Waiting for room costs no money, but it does take time.
  const seconds = paidSamples(samples).flatMap(({ deployedSeconds, waitedSeconds = 0 }) =>
    deployedSeconds ? deployedSeconds + waitedSeconds : [],
  );
  const { timeMs } = problem.budget;
  if (timeMs === undefined || kept === 0 || seconds.length === 0) return Number.POSITIVE_INFINITY;
  // A wave is `parallel` deployments that run at once.
  const waves = timeMs / 1000 / mean(seconds);
  // Deployments that verify mostly run one at a time; one wave more is for the planning between them.
  return Math.floor((waves - Math.min(kept + 1, waves / 2)) * problem.parallel) - seconds.length;
}

/** The choices that `budget.cost` pays for, if they last as long as those before, with enough left for `kept` more. */
export function affordable(
  problem: Problem,
  samples: readonly Sample[],
  choices: readonly Choice[],
  kept: number,
): Choice[] {
  const cap = problem.budget.cost;
  if (cap === undefined) return [...choices];
  const spent = totalSpend(problem.cost, samples);
  const seconds = durationsOf(samples);
  const deployedSeconds = seconds.length > 0 ? mean(seconds) : 0;
  const usualSpend = spent / Math.max(1, paidSamples(samples).length);
  let left = cap - spent - Math.min(kept * usualSpend, cap / 2);
  return choices.filter(({ configuration }) => {
    const price = spendOf(problem.cost, { configuration, deployedSeconds });
    if (left <= 0 || price > left) return false;
    left -= price;
    return true;
  });
}

function durationsOf(samples: readonly Sample[]): number[] {
  return samples.flatMap(({ deployedSeconds }) => (deployedSeconds ? [deployedSeconds] : []));
}
