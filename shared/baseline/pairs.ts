import { type Criteria, referenceOf } from '../advice/criteria';
import { type Pair, type Series, wholePairs } from '../advice/sample-groups';
import { Random } from '../numerics/random';
import { median, Z_90 } from '../numerics/statistics';
import type { Configuration } from '../space/dimension';
import { LEAST_PAIRS } from '../study/baseline';
import type { Verdict } from '../study/comparison';
import { type Choice, isConclusive, measuredMetrics, type Sample } from '../study/sample';
import { DEFAULT_TOLERANCE } from '../study/study';
import { changeOf, gapOfPairs, type PairedValues } from '../verdicts/change';
import { judge } from '../verdicts/verdict';
import { controlsOf, stepsOfControls } from './controls';
import { LEAST_WORTHWHILE_GAIN } from './least-change';

/** The median size of a normal value, in deviations. */
const MEDIAN_OF_NORMAL = 0.6745;

/**
 * The next `count` pairs of a series that has `done` so far. The seed decides which side goes first, and the order
 * then flips with each pair, so that a steady drift favours neither.
 */
export function nextPairs(
  baseline: Configuration,
  challenger: Configuration,
  seed: number,
  done: number,
  count: number,
): Choice[] {
  const pair: Choice[] = [
    { configuration: baseline, purpose: 'control' },
    { configuration: challenger, purpose: 'verify' },
  ];
  const first = done + new Random(seed, 'pairs').below(2);
  return Array.from({ length: count }, (_, index) => ((first + index) % 2 === 0 ? pair : pair.toReversed())).flat();
}

/** One figure from both sides of each pair, as measured: a pair cancels drift by itself. */
export function pairedValues(
  pairs: readonly Pair[],
  figureOf: (sample: Sample, control: Sample) => number,
): PairedValues[] {
  return pairs
    .map(({ control, challenger }) => ({ before: figureOf(control, control), after: figureOf(challenger, control) }))
    .filter(({ before, after }) => Number.isFinite(before) && Number.isFinite(after));
}

/** Where the objective names the baseline, that is the control of the same pair. */
export function pairedObjectives(criteria: Criteria, series: Series): PairedValues[] {
  return pairedValues(wholePairs(series), (sample, control) => {
    const baseline = { configuration: control.configuration, metrics: measuredMetrics(control) };
    return criteria.objective(criteria.scopeOf(sample.configuration, measuredMetrics(sample), baseline));
  });
}

/** By the objective alone. `same` also covers a challenger that may be worse, and is at best negligibly better. */
export function verdictOn(criteria: Criteria, series: Series, samples: readonly Sample[]): Verdict {
  const values = pairedObjectives(criteria, series);
  const gap = gapOfPairs(values);
  const better = criteria.goal.direction === 'minimize' ? 'lower' : 'higher';
  const verdict = judge(gap, better, LEAST_WORTHWHILE_GAIN);
  if (gap && verdict === 'better') {
    // A few pairs may agree by luck, so a gain must also stand out from the noise that all the controls show.
    const steps = stepsOfControls(criteria, samples);
    const error = steps.length > 0 ? median(steps) / MEDIAN_OF_NORMAL / Math.sqrt(values.length) : 0;
    return Math.abs(gap.centre) > Z_90 * error ? verdict : 'inconclusive';
  }
  if (verdict !== 'inconclusive' || !gap || values.length < LEAST_PAIRS) return verdict;
  const { low, high, isAbsolute } = changeOf(gap);
  return (better === 'lower' ? -low : high) <= (isAbsolute ? 0 : DEFAULT_TOLERANCE) ? 'same' : 'inconclusive';
}

/** Why a challenger is out, whatever further pairs would show. */
export type Rejection =
  { readonly reason: 'failed' | 'worse' } | { readonly reason: 'missed'; readonly requirement: string };

/** Undefined while the challenger stands. It takes no model, so a round of pairs is planned at once. */
export function rejectionOf(criteria: Criteria, series: Series, samples: readonly Sample[]): Rejection | undefined {
  if (series.pairs.some(({ challenger }) => challenger.status !== 'ok' && isConclusive(challenger))) {
    return { reason: 'failed' };
  }
  const misses = wholePairs(series).map(({ control, challenger }) =>
    criteria.unmet(criteria.scopeOf(challenger.configuration, challenger.metrics, referenceOf([control]))),
  );
  const requirement = criteria.goal.require.find((source) => misses.every((unmet) => unmet.includes(source)));
  if (misses.length >= LEAST_PAIRS && requirement !== undefined) return { reason: 'missed', requirement };
  return verdictOn(criteria, series, samples) === 'worse' && canKeep(criteria, samples)
    ? { reason: 'worse' }
    : undefined;
}

/** Whether the baseline has always run and meets the requirements, so that keeping it is an answer. */
function canKeep(criteria: Criteria, samples: readonly Sample[]): boolean {
  const controls = controlsOf(samples).filter(isConclusive);
  const baseline = referenceOf(controls);
  if (!baseline || controls.some(({ status }) => status !== 'ok')) return false;
  return criteria.isMet(criteria.scopeOf(baseline.configuration, baseline.metrics, baseline));
}
