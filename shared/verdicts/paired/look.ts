import { mean, median } from '../../numerics/statistics';
import type { ComparedMetric, FailureCounts, PairFindings, Verdict } from '../../study/comparison';
import type { Metric } from '../../study/study';
import { changeOf, type Gap, gapsOf, typicalGap } from '../change';
import { detectableChange, judge, mayBeWorse, verdictOf } from '../verdict';
import { type ComparedProblem, failuresOf, isMeasured, type Pair } from './pairs';

/** Each look is a chance of a false alarm. `npm run bench:verdicts` measures their sum, which must stay under 5%. */
const LAST_FALSE_ALARM_RATE = 0.02;
const EARLY_FALSE_ALARM_RATE = 0.003;
/** After this many pairs the rate falls with the square of their number, so that the sum stays small at any budget. */
const PAIRS_AT_FULL_RATE = 15;
const LEAST_PAIRS_TO_STOP = 5;

/** How strictly the pairs are judged. */
export interface Look {
  readonly falseAlarmRate: number;
  /** It may stop the study, so it also wants what more pairs could still change to be settled. */
  readonly isEarly: boolean;
}

/** The conclusion is one look, however the study ended. It is the least strict, so it upholds every early stop. */
export const LAST_LOOK: Look = { falseAlarmRate: LAST_FALSE_ALARM_RATE, isEarly: false };

export function earlyLook(pairCount: number): Look {
  return { falseAlarmRate: EARLY_FALSE_ALARM_RATE * Math.min(1, PAIRS_AT_FULL_RATE / pairCount) ** 2, isEarly: true };
}

/** The look for each of several tests, any of which could raise the alarm. */
export function sharedAmong(tests: number, look: Look): Look {
  return { ...look, falseAlarmRate: look.falseAlarmRate / tests };
}

export interface Judgement extends PairFindings {
  readonly verdict: Verdict;
}

/** What one set of pairs shows, over all metrics and failures. */
export function judgePairs(
  problem: ComparedProblem,
  pairs: readonly Pair[],
  look: Look,
  estimate: (gaps: readonly number[], scale: Gap['scale']) => Gap | undefined = typicalGap,
): Judgement {
  const { tolerance } = problem.compare;
  const measured = pairs.filter(isMeasured);
  const failures = failuresOf(pairs);
  const failsMore = failures.after > failures.before;
  const metricLook = sharedAmong(problem.metrics.length, look);
  const compared = problem.metrics.flatMap((metric): [Metric, ComparedMetric][] => {
    const values = measured.map(({ before, after }) => ({
      before: before.metrics[metric.name],
      after: after.metrics[metric.name],
    }));
    const { gaps, scale } = gapsOf(values);
    const gap = estimate(gaps, scale);
    if (!gap) return [];
    const befores = values.map(({ before }) => before);
    const change = changeOf(gap);
    const before = scale === 'log' ? median(befores) : mean(befores);
    const size = scale === 'log' ? before : mean(befores.map(Math.abs)) || 1;
    const verdict = verdictAt(metricLook, gap, gaps.length, metric, tolerance);
    const figures = {
      // The runs that did not end may have been the slow ones, so those that did cannot show that all is well.
      verdict: failsMore && verdict !== 'worse' ? 'inconclusive' : verdict,
      before,
      after: before + size * change.change,
      ...change,
      detectable: detectableChange(gap, metric.better, tolerance, metricLook.falseAlarmRate),
    };
    return [[metric, figures]];
  });
  const isBroken = failsMore && chanceOfFailures(failures) <= look.falseAlarmRate;
  return {
    verdict: isBroken ? 'worse' : combine(compared, tolerance),
    metrics: Object.fromEntries(compared.map(([{ name }, figures]) => [name, figures])),
    pairs: measured.length,
    ...(failures.before + failures.after > 0 && { failures }),
    ...(isBroken && { isBroken }),
  };
}

function verdictAt(look: Look, gap: Gap, pairCount: number, { better }: Metric, tolerance: number): Verdict {
  const verdict = judge(gap, better, tolerance, look.falseAlarmRate);
  if (!look.isEarly) return verdict;
  const { low, high, isAbsolute } = changeOf(gap);
  const isSettled =
    verdict === 'same'
      ? verdictOf(changeOf(gap, 1 - look.falseAlarmRate), better, tolerance) === 'same'
      : Math.min(Math.abs(low), Math.abs(high)) > (isAbsolute ? 0 : tolerance);
  return isSettled && pairCount >= LEAST_PAIRS_TO_STOP ? verdict : 'inconclusive';
}

/** One worse metric makes it worse. One better metric makes it better only if no other may be worse. */
function combine(compared: readonly [Metric, ComparedMetric][], tolerance: number): Verdict {
  const verdicts = compared.map(([, { verdict }]) => verdict);
  if (verdicts.includes('worse')) return 'worse';
  if (verdicts.length > 0 && verdicts.every((verdict) => verdict === 'same')) return 'same';
  const isInDoubt = compared.some(([{ better }, change]) => mayBeWorse(change, better, tolerance));
  return verdicts.includes('better') && !isInDoubt ? 'better' : 'inconclusive';
}

/** Fisher's exact test: the chance that so many of the failures fall on "after", if both variants fail alike. */
function chanceOfFailures({ before, after, pairs }: FailureCounts): number {
  const logFactorials = [0];
  for (let count = 1; count <= 2 * pairs; count++) logFactorials.push(logFactorials[count - 1] + Math.log(count));
  const logChoose = (all: number, some: number): number =>
    logFactorials[all] - logFactorials[some] - logFactorials[all - some];
  const total = before + after;
  let chance = 0;
  for (let count = after; count <= Math.min(total, pairs); count++) {
    chance += Math.exp(logChoose(pairs, count) + logChoose(pairs, total - count) - logChoose(2 * pairs, total));
  }
  return chance;
}
