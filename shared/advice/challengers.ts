import type { Configuration } from '../space/dimension';
import { parseExpression } from '../space/expression';
import { Space } from '../space/space';
import type { Sample } from '../study/sample';
import type { Problem } from '../study/study';
import { bestSoFar } from './criteria';
import type { Assessment, GoalEvaluator } from './goal-evaluator';
import { byMerit, LEAST_GAIN, searchAssessments } from './recommend';
import { mediansOf } from './sample-groups';

/** A configuration is not deployed more often than this. */
const MOST_DEPLOYMENTS = 6;
/** Nor again, once it was measured behind the leader by this fraction of the objective. */
const MOST_LAG = 0.5;
/** What missed a limit by at most this fraction is tried again, if noise leaves it this chance. See `npm run bench:advice`. */
const NEAR_MISS = 0.1;
const LEAST_CHANCE_AFTER_MISS = 0.3;
/** The last deployments confirm the answer, or else the runner-up, and try nothing new. */
export const KEPT_TO_CONFIRM = 2;
/** A batch is chosen among this many of the best, since their improvements are worked out again after each pick. */
const SHORTLIST = 300;

/** Gives the candidates in the order of a comparison. */
type Ranking = (compare: (left: Assessment, right: Assessment) => number) => Assessment[];

/**
 * Up to `count` configurations on which to spend some of the `left` deployments that verify. None when all is settled.
 * While a search `goesOn` with the deployments that this leaves, what has never run is left to that search.
 */
export function chooseVerifications(
  evaluator: GoalEvaluator,
  count: number,
  left: number,
  goesOn: boolean,
): Configuration[] {
  const ran = assessWhatRan(evaluator);
  const leader = ran.find(({ qualifies }) => qualifies);
  const isRival = (each: Assessment): boolean =>
    !(leader && each.group === leader.group) && couldStillWin(each) && !isFarBehind(each, leader, evaluator);
  const rank: Ranking = (compare) => (goesOn ? ran.toSorted(compare) : searchAssessments(evaluator, compare));
  const challengers = (most: number): Configuration[] => challengersTo(leader, rank, most, isRival);
  if (!leader) return challengers(count);
  const deployments = leader.group?.ok.length ?? 0;
  const isConfirmed = leader.evidence === 'verified' && deployments > 1;
  if (!isConfirmed && left <= KEPT_TO_CONFIRM) return [leader.configuration];
  const chosen = challengers(Math.min(count, isConfirmed ? left : left - KEPT_TO_CONFIRM));
  return chosen.length > 0 || isConfirmed || goesOn ? chosen : [leader.configuration];
}

/**
 * The best as measured, if nothing has been verified yet. A model takes a cliff or a
 * narrow peak for noise, and so doubts the very best. One repeat shows how much of that doubt is due.
 */
export function firstVerification(
  problem: Problem,
  samples: readonly Sample[],
  left: number,
): Configuration | undefined {
  if (!problem.goal || samples.some(({ purpose }) => purpose === 'verify')) return undefined;
  const { names } = parseExpression(problem.goal.objective);
  // A measured objective may have been luck, and the last deployment would leave none for the runner-up.
  if (left === 1 && problem.metrics.some(({ name }) => names.includes(name))) return undefined;
  const space = new Space(problem.space);
  return bestSoFar(
    problem,
    samples.filter(({ configuration }) => space.validPointOf(configuration)),
  )?.configuration;
}

/** The best first. */
function assessWhatRan(evaluator: GoalEvaluator): Assessment[] {
  const ran = [...evaluator.sampleGroups.values()]
    .filter(({ ok, configuration }) => ok.length > 0 && evaluator.isEligible(configuration))
    .map(({ configuration }) => configuration);
  return evaluator.assess(ran).sort(byMerit);
}

/** Another deployment could still make it the answer. */
function couldStillWin({ group, unmet, chance, shortfall }: Assessment): boolean {
  if (!group) return true;
  const mayMeet = unmet.length === 0 || (shortfall <= NEAR_MISS && chance >= LEAST_CHANCE_AFTER_MISS);
  return !group.hasFailed && group.ok.length < MOST_DEPLOYMENTS && (group.ok.length === 0 || mayMeet);
}

/** It was measured to be much worse. The model may take that for a wild sample, but it is more likely a cliff. */
function isFarBehind(
  { group }: Assessment,
  leader: Assessment | undefined,
  { criteria, baseline }: GoalEvaluator,
): boolean {
  if (!leader || !group?.ok.length) return false;
  const loss = criteria.loss(criteria.scopeOf(group.configuration, mediansOf(group), baseline));
  return loss - leader.loss > MOST_LAG * Math.abs(leader.loss);
}

/** By expected improvement under the requirements (Gardner et al., 2014), taken greedily over shared scenarios. */
function challengersTo(
  leader: Assessment | undefined,
  rank: Ranking,
  count: number,
  isCandidate: (assessment: Assessment) => boolean,
): Configuration[] {
  if (!leader) {
    const possible = rank(byMerit).filter((assessment) => isCandidate(assessment) && assessment.chance > 0);
    return possible.slice(0, count).map(({ configuration }) => configuration);
  }
  let toBeat = leader.losses.map(() => leader.loss);
  const gains = new Map<Assessment, number>();
  const gainOf = (assessment: Assessment): number => {
    if (!gains.has(assessment))
      gains.set(assessment, isCandidate(assessment) ? expectedImprovement(assessment, toBeat) : 0);
    return gains.get(assessment) as number;
  };
  const byGain = (left: Assessment, right: Assessment): number => gainOf(right) - gainOf(left) || byMerit(left, right);
  const shortlist = rank(byGain).slice(0, SHORTLIST);
  const chosen: Configuration[] = [];
  while (chosen.length < count) {
    const best = shortlist.sort(byGain).shift();
    if (!best || gainOf(best) <= LEAST_GAIN * Math.abs(leader.loss)) break;
    chosen.push(best.configuration);
    toBeat = toBeat.map((loss, scenario) => Math.min(loss, best.losses[scenario]));
    gains.clear();
  }
  return chosen;
}

function expectedImprovement({ losses, feasibility }: Assessment, toBeat: Float64Array): number {
  const total = losses.reduce((gain, loss, scenario) => gain + Math.max(0, toBeat[scenario] - loss), 0);
  // Squared, since a deployment that fails also teaches the model nothing.
  return (feasibility ** 2 * total) / losses.length;
}
