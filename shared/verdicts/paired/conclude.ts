import type { ComparisonFindings, Doubt, Verdict } from '../../study/comparison';
import type { Sample } from '../../study/sample';
import type { Metric } from '../../study/study';
import { averageGap, changeOf, typicalGap } from '../change';
import { type Judgement, judgePairs, LAST_LOOK, type Look, sharedAmong } from './look';
import { type ComparedProblem, failuresOf, variantsOf } from './pairs';
import { harmsOf, type Place, Places, typicalHarm, worstFirst, worstHarm } from './places';

const LEAST_PAIRS_FOR_VERDICT = 3;
/** With this, twice the tolerance in one place of three is seldom called `same` (`npm run bench:verdicts`). */
const PLACE_CONFIDENCE = 0.95;

type Outcome = Omit<ComparisonFindings, 'dimension' | 'before' | 'after' | 'tolerance'>;

/** The verdict of a study with `compare`. Any samples will do, even none. */
export function concludeComparison(problem: ComparedProblem, samples: readonly Sample[]): ComparisonFindings {
  const [before, after] = variantsOf(problem);
  const { verdict, ...outcome } = outcomeOf(new Places(problem, samples), LAST_LOOK);
  return { verdict, ...problem.compare, before, after, ...outcome };
}

export function outcomeOf(places: Places, look: Look): Outcome {
  const outcome = places.isSingle ? judgePairs(places.problem, places.pairs, look) : outcomeInSpace(places, look);
  return outcome.verdict === 'inconclusive' ? { doubt: doubtOf(outcome), ...outcome } : outcome;
}

/** The average gets half of a look's chance of a false alarm, and the single places share the other half. */
export function judgeAverage(places: Places, look: Look): Judgement {
  return judgePairs(places.problem, places.evenPairs, sharedAmong(2, look), averageGap);
}

function outcomeInSpace(places: Places, look: Look): Outcome {
  const { problem, tried } = places;
  const { verdict, ...average } = judgeAverage(places, look);
  const overall = { ...average, configurations: places.measuredCount, tried: tried.length };
  const failures = failuresOf(places.pairs);
  const whole = { ...average, ...(failures.before + failures.after > 0 && !average.isBroken && { failures }), overall };

  // A place's first pair is why it was chosen, and may have been luck. Only the pairs after it are fresh evidence.
  const revisited = tried.filter(({ pairs }) => pairs.length > 1);
  const confirmed = worstFirst(revisited, problem.metrics).map(({ configuration, pairs }) => ({
    ...judgePairs(problem, pairs.slice(1), sharedAmong(revisited.length, look)),
    where: configuration,
    overall,
  }));
  const worse = confirmed.find((place) => place.verdict === 'worse');
  if (worse) return worse;
  if (verdict === 'worse') return { ...whole, verdict };

  // What the average shows of a metric may not hold for the space, so it stands only under `overall`.
  const metrics = Object.fromEntries(
    Object.entries(average.metrics).map(([name, metric]) => [name, { ...metric, verdict: 'inconclusive' as const }]),
  );
  const undecided = { ...whole, metrics, verdict: 'inconclusive' } as const;
  if (verdict === 'inconclusive' || failures.after > failures.before) return undecided;
  if (!places.isCovered) return { ...undecided, doubt: 'few-configurations' };
  const better = verdict === 'same' ? confirmed.findLast((place) => place.verdict === 'better') : undefined;
  const [suspect] = dissenting(places, better ? 'better' : verdict);
  if (suspect) return { ...undecided, doubt: 'unconfirmed', suspect: suspect.configuration };
  return better ?? { ...whole, verdict };
}

/** The places whose pairs contradict the average's verdict `same` or `better`, the worst first. */
export function dissenting({ problem, usable }: Places, verdict: Verdict): Place[] {
  const { metrics, compare } = problem;
  const dissents = (place: Place): boolean =>
    worstHarm(place, metrics) > compare.tolerance ||
    (verdict === 'same' && metrics.some((metric) => mayHaveChanged(place, metric, compare.tolerance)));
  return worstFirst(usable.filter(dissents), metrics);
}

/** The place looks better by more than the tolerance, or has several pairs that do not rule out twice that change. */
function mayHaveChanged(place: Place, metric: Metric, tolerance: number): boolean {
  const gap = typicalGap(harmsOf(place.pairs, metric), 'relative');
  const { low, high } = gap && gap.freedom > 1 ? changeOf(gap, PLACE_CONFIDENCE) : { low: 0, high: 0 };
  return typicalHarm(place, metric) < -tolerance || Math.max(-low, high) > 2 * tolerance;
}

function doubtOf({ failures, pairs }: Outcome): Doubt {
  const hasFewPairs = pairs < LEAST_PAIRS_FOR_VERDICT;
  if (failures && (hasFewPairs || failures.after > failures.before)) return 'failures';
  return hasFewPairs ? 'few-pairs' : 'noise';
}
