import { median } from '../numerics/statistics';
import type { Configuration } from '../space/dimension';
import { type Cutoff, clearLossSeconds, WALL_TIME } from '../study/cutoff';
import { type Choice, isCutOff, isTrial, okSamplesOf, repeatsOf, type Sample } from '../study/sample';
import type { Problem } from '../study/study';
import { bestSoFar, Criteria, referenceOf } from './criteria';

/** What a deployment is held against, after these samples. Undefined when it must be measured in full. */
export function cutoffFor(
  problem: Problem,
  samples: readonly Sample[],
  { configuration, purpose }: Choice,
): Cutoff | undefined {
  const cutoff = isTrial(problem, purpose) ? cutoffsAfter(problem, samples)(configuration) : undefined;
  if (!cutoff) return undefined;
  // What has once come near the best is deployed again for its true value, however bad that turns out.
  const earlier = okSamplesOf(configuration, samples);
  return earlier.some(({ metrics }) => metrics[WALL_TIME] <= clearLossSeconds(cutoff)) ? undefined : cutoff;
}

/**
 * Leaves out what an earlier study cut off, unless it is a clear loser in this one too. Whoever plans by the rest may
 * deploy those configurations again.
 */
export function withoutStaleCutoffs(problem: Problem, samples: readonly Sample[]): readonly Sample[] {
  const isReusedBound = (sample: Sample): boolean => sample.purpose === 'reuse' && isCutOff(sample);
  if (!samples.some(isReusedBound)) return samples;
  const cutoffAt = cutoffsAfter(problem, samples);
  return samples.filter((sample) => {
    if (!isReusedBound(sample)) return true;
    const cutoff = cutoffAt(sample.configuration);
    return cutoff !== undefined && Number(sample.timeoutSeconds) > clearLossSeconds(cutoff);
  });
}

/** Only what meets the goal sets a cutoff, and only a rival with the goal's `given` values is held to it. */
function cutoffsAfter(problem: Problem, samples: readonly Sample[]): (rival: Configuration) => Cutoff | undefined {
  const { goal } = problem;
  const factor = goal?.cutoff;
  const best = factor && bestSoFar(problem, samples);
  if (!goal || !factor || !best) return () => undefined;
  const criteria = new Criteria(goal, problem.cost);
  const baseline = referenceOf(samples.filter(({ purpose }) => purpose === 'control'));
  const coldStart = coldStartOf(best.configuration, samples);
  return (rival) => {
    // The objective is proportional to the time or to its inverse, so its value at one second gives all others.
    const atOneSecond = criteria.objective(criteria.scopeOf(rival, { [WALL_TIME]: 1 }, baseline));
    const tieSeconds = goal.direction === 'minimize' ? best.value / atOneSecond : atOneSecond / best.value;
    const isRival = criteria.isGiven(rival) && atOneSecond > 0 && tieSeconds > 0 && Number.isFinite(tieSeconds);
    return isRival ? { factor, tieSeconds, coldStart } : undefined;
  };
}

function coldStartOf(configuration: Configuration, samples: readonly Sample[]): number {
  const ratios = okSamplesOf(configuration, samples)
    .map((sample) => repeatsOf(sample, WALL_TIME))
    .flatMap((runs) => (runs.length > 0 ? runs[0] / median(runs) : []));
  return Math.max(1, ...ratios);
}
