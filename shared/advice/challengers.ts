import type { Configuration } from '../space/dimension';
import type { Assessment, GoalEvaluator } from './goal-evaluator';
import { byMerit, LEAST_GAIN, searchAssessments } from './recommend';

/** A configuration is not deployed more often than this. */
const MOST_DEPLOYMENTS = 3;
/** The last deployments confirm the answer, or else the runner-up, and try nothing new. */
const KEPT_TO_CONFIRM = 2;
/** A batch is chosen among this many of the best, since their improvements are worked out again after each pick. */
const SHORTLIST = 300;

/** Up to `count` configurations on which to spend some of the `left` deployments that verify. None when all is settled. */
export function chooseVerifications(evaluator: GoalEvaluator, count: number, left: number): Configuration[] {
  const leader = leaderOf(evaluator);
  const isRival = (each: Assessment): boolean => !(leader && each.group === leader.group) && couldStillWin(each);
  const challengers = (most: number): Configuration[] => challengersTo(leader, evaluator, most, isRival);
  if (!leader) return challengers(count);
  const deployments = leader.group?.ok.length ?? 0;
  const isConfirmed = leader.evidence === 'verified' && deployments > 1;
  if (!isConfirmed && left <= KEPT_TO_CONFIRM) return [leader.configuration];
  const chosen = challengers(Math.min(count, isConfirmed ? left : left - KEPT_TO_CONFIRM));
  return chosen.length > 0 || isConfirmed ? chosen : [leader.configuration];
}

/** The answer so far: the best configuration that has run and qualifies. */
function leaderOf(evaluator: GoalEvaluator): Assessment | undefined {
  const ran = [...evaluator.sampleGroups.values()]
    .filter(({ ok, configuration }) => ok.length > 0 && evaluator.isEligible(configuration))
    .map(({ configuration }) => configuration);
  return evaluator
    .assess(ran)
    .sort(byMerit)
    .find(({ qualifies }) => qualifies);
}

/** Another deployment could still make it the answer. */
function couldStillWin({ group, unmet }: Assessment): boolean {
  return (
    !group || (!group.hasFailed && group.ok.length < MOST_DEPLOYMENTS && (group.ok.length === 0 || unmet.length === 0))
  );
}

/** By expected improvement under the requirements (Gardner et al., 2014), taken greedily over shared scenarios. */
function challengersTo(
  leader: Assessment | undefined,
  evaluator: GoalEvaluator,
  count: number,
  isCandidate: (assessment: Assessment) => boolean,
): Configuration[] {
  if (!leader) {
    const possible = searchAssessments(evaluator, byMerit).filter(
      (assessment) => isCandidate(assessment) && assessment.chance > 0,
    );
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
  const shortlist = searchAssessments(evaluator, byGain).slice(0, SHORTLIST);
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
