import type { Configuration } from '../space/dimension';
import type { Judge, Verdict } from './judge';
import { byMerit, LEAST_GAIN, searchVerdicts } from './recommend';

/** A configuration is not deployed more often than this. */
const MOST_DEPLOYMENTS = 3;
/** The last deployments confirm the answer, or else the runner-up, and try nothing new. */
const KEPT_TO_CONFIRM = 2;
const SHORTLIST = 300;

/** Up to `count` configurations never deployed that may well beat the answer so far. They lie on the deciding boundary. */
export function chooseChallengers(judge: Judge, count: number): Configuration[] {
  return challengersTo(leaderOf(judge), judge, count, ({ tally }) => tally === undefined);
}

/** Up to `count` configurations on which to spend some of the `left` deployments that verify. None when all is settled. */
export function chooseVerifications(judge: Judge, count: number, left: number): Configuration[] {
  const leader = leaderOf(judge);
  const challengers = (most: number): Configuration[] =>
    challengersTo(leader, judge, most, (verdict) => !(leader && verdict.tally === leader.tally) && isOpen(verdict));
  if (!leader) return challengers(count);
  const deployments = leader.tally?.ok.length ?? 0;
  const isConfirmed = leader.evidence === 'verified' && deployments > 1;
  if (!isConfirmed && left <= KEPT_TO_CONFIRM) return [leader.configuration];
  const chosen = challengers(Math.min(count, isConfirmed ? left : left - KEPT_TO_CONFIRM));
  return chosen.length > 0 || isConfirmed ? chosen : [leader.configuration];
}

/** The best that qualifies among what has run. */
function leaderOf(judge: Judge): Verdict | undefined {
  const ran = [...judge.tallies.values()]
    .filter(({ ok, configuration }) => ok.length > 0 && judge.isEligible(configuration))
    .map(({ configuration }) => configuration);
  return judge
    .judge(ran)
    .sort(byMerit)
    .find(({ qualifies }) => qualifies);
}

/** Another deployment could still make it the answer. */
function isOpen({ tally, unmet }: Verdict): boolean {
  return (
    !tally || (!tally.hasFailed && tally.ok.length < MOST_DEPLOYMENTS && (tally.ok.length === 0 || unmet.length === 0))
  );
}

/** By expected improvement under the requirements (Gardner et al., 2014), taken greedily over shared scenarios. */
function challengersTo(
  leader: Verdict | undefined,
  judge: Judge,
  count: number,
  isCandidate: (verdict: Verdict) => boolean,
): Configuration[] {
  if (!leader) {
    const hopeful = searchVerdicts(judge, byMerit).filter((verdict) => isCandidate(verdict) && verdict.chance > 0);
    return hopeful.slice(0, count).map(({ configuration }) => configuration);
  }
  let toBeat = leader.losses.map(() => leader.loss);
  const gains = new Map<Verdict, number>();
  const gainOf = (verdict: Verdict): number => {
    if (!gains.has(verdict)) gains.set(verdict, isCandidate(verdict) ? expectedGain(verdict, toBeat) : 0);
    return gains.get(verdict) as number;
  };
  const byGain = (left: Verdict, right: Verdict): number => gainOf(right) - gainOf(left) || byMerit(left, right);
  const shortlist = searchVerdicts(judge, byGain).slice(0, SHORTLIST);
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

function expectedGain({ losses, feasibility }: Verdict, toBeat: Float64Array): number {
  const total = losses.reduce((gain, loss, scenario) => gain + Math.max(0, toBeat[scenario] - loss), 0);
  // Squared, since a deployment that fails also teaches the model nothing.
  return (feasibility ** 2 * total) / losses.length;
}
