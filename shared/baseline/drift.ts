import { hasValue } from '../models/data/observations';
import { clamp, extent, mean, sum, unbiasedVariance } from '../numerics/statistics';
import { configurationKey } from '../space/dimension';
import type { FindingWarning } from '../study/findings';
import { measuredMetrics, repeatsOf, type Sample } from '../study/sample';
import type { Metric, Problem } from '../study/study';
import { counted, formatNumber, formatPercent } from '../text/quantities';

/** The variance that the machine's level gains with each deployment, over that of the noise. All are tried. */
const WANDERINGS = [1 / 16, 1 / 4, 1, 4, 16, 64];
/** Drift must explain the controls this many times better than noise alone. `npm run bench:verdicts` tunes it. */
const LEAST_BAYES_FACTOR = 3;
/** A level that moves by less than this fraction is left alone. */
const LEAST_DRIFT = 0.05;
/** Controls that lie this fraction apart, as a deviation, earn a warning even when they show no drift. */
const HIGH_SCATTER = 0.1;
/** Reused samples count as made this many deployments before the study's first. */
const DEPLOYMENTS_SINCE_REUSED = 100;

/** One measurement of the baseline: when it was made, in deployments, and the logarithm of its size. */
interface Reading {
  readonly time: number;
  readonly level: number;
}

/** What is known of the level at one time. The variance is in units of the noise's. */
interface State extends Reading {
  readonly variance: number;
}

/** The samples as a steady machine would have measured them, with a warning for each metric that was not steady. */
export interface Steadied {
  readonly samples: readonly Sample[];
  readonly warnings: readonly FindingWarning[];
}

/**
 * The baseline does not change, so what moves its controls is the machine. Each metric that drifted is divided by the
 * level of the controls around it, which leaves it at the machine's average over the study.
 */
export function withoutDrift({ baseline, metrics }: Problem, measured: readonly Sample[]): Steadied {
  if (!baseline) return { samples: measured, warnings: [] };
  let deployments = 0;
  const times = measured.map(({ purpose }) => (purpose === 'reuse' ? -DEPLOYMENTS_SINCE_REUSED : deployments++));
  const isBaseline = measured.map(
    ({ configuration }) => configurationKey(configuration) === configurationKey(baseline),
  );
  let samples = measured;
  const warnings = metrics.flatMap((metric): FindingWarning[] => {
    const places = measured.flatMap((sample, place) =>
      isBaseline[place] && hasValue(sample, metric.name) ? [place] : [],
    );
    const values = places.map((place) => measured[place].metrics[metric.name]);
    // A machine's pace acts by ratios, and there are none with zero or across it.
    if (values.length < 2 || !values.every((value) => value * values[0] > 0)) return [];
    const readings = places
      .map((place, index) => ({ time: times[place], level: Math.log(Math.abs(values[index])) }))
      .sort((left, right) => left.time - right.time);
    const factors = driftFactors(readings, times);
    if (!factors) return noiseWarnings(metric, values, readings);
    samples = samples.map((sample, place) => divided(sample, metric, factors[place]));
    return [driftWarning(metric, values)];
  });
  return { samples, warnings };
}

/** At each time, the machine's level over its average in the study. Undefined unless it drifted. */
function driftFactors(readings: readonly Reading[], times: readonly number[]): number[] | undefined {
  const steady = filter(readings, 0).logLikelihood;
  const odds = WANDERINGS.map((wandering) => Math.exp(filter(readings, wandering).logLikelihood - steady));
  if (!(mean(odds) >= LEAST_BAYES_FACTOR)) return undefined;
  const smoothed = smooth(readings, WANDERINGS[odds.indexOf(Math.max(...odds))]);
  const [least, most] = extent(smoothed.map(({ level }) => level));
  if (most - least < Math.log1p(LEAST_DRIFT)) return undefined;
  const levels = times.map((time) => levelAt(smoothed, time));
  const average = mean(levels.filter((_, place) => times[place] >= 0));
  // Nothing says how the machine ran for reused samples, unless the baseline is among them.
  return levels.map((level, place) => (times[place] < 0 && readings[0].time >= 0 ? 1 : Math.exp(level - average)));
}

/**
 * Kalman's filter for a random walk seen through noise, which is the local level model. The size of the noise is
 * concentrated out of the likelihood, so that none has to be assumed.
 */
function filter([first, ...rest]: readonly Reading[], wandering: number): { states: State[]; logLikelihood: number } {
  const states = [{ ...first, variance: 1 }];
  const surprises = rest.map(({ time, level }, index) => {
    const last = states[index];
    const expected = last.variance + wandering * (time - last.time);
    const gain = expected / (expected + 1);
    states.push({ time, level: last.level + gain * (level - last.level), variance: gain });
    return { size: (level - last.level) ** 2 / (expected + 1), width: Math.log(expected + 1) };
  });
  const noise = mean(surprises.map(({ size }) => size));
  return { states, logLikelihood: -(rest.length * Math.log(noise) + sum(surprises.map(({ width }) => width))) / 2 };
}

/** The level at each reading, given those after it too (Rauch, Tung and Striebel's smoother). */
function smooth(readings: readonly Reading[], wandering: number): Reading[] {
  const { states } = filter(readings, wandering);
  for (let index = states.length - 2; index >= 0; index--) {
    const [state, next] = [states[index], states[index + 1]];
    const gain = state.variance / (state.variance + wandering * (next.time - state.time));
    states[index] = { ...state, level: state.level + gain * (next.level - state.level) };
  }
  return states;
}

/** A random walk is expected to run straight between two readings, and to stay level beyond the last. */
function levelAt(readings: readonly Reading[], time: number): number {
  const before = readings.findLast((reading) => reading.time <= time) ?? readings[0];
  const after = readings.find((reading) => reading.time >= time) ?? before;
  if (after.time <= before.time) return before.level;
  return before.level + ((after.level - before.level) * (time - before.time)) / (after.time - before.time);
}

function divided(sample: Sample, { name, min = -Infinity, max = Infinity }: Metric, factor: number): Sample {
  if (!hasValue(sample, name)) return sample;
  const steady = (value: number): number => clamp(value / factor, min, max);
  return {
    ...sample,
    metrics: { ...sample.metrics, [name]: steady(sample.metrics[name]) },
    repeats: { ...sample.repeats, [name]: repeatsOf(sample, name).map(steady) },
    asMeasured: measuredMetrics(sample),
  };
}

function driftWarning({ name }: Metric, values: readonly number[]): FindingWarning {
  const [from, to] = extent(values).sort((left, right) => values.indexOf(left) - values.indexOf(right));
  const moved = `${to > from ? 'rose' : 'fell'} from ${formatNumber(from)} to ${formatNumber(to)}`;
  const message = `The machine seems to have drifted: over ${counted(values.length, 'deployment')} of the baseline, ${name} ${moved}. The drift is taken out of the model and the advice, so their figures are for the machine's average pace. Look for a machine that heats up, fills up or is shared.`;
  return { kind: 'drift', message };
}

/** A few controls cannot tell drift from noise, but they still show that the machine is not to be trusted. */
function noiseWarnings({ name }: Metric, values: readonly number[], readings: readonly Reading[]): FindingWarning[] {
  const scatter = Math.sqrt(unbiasedVariance(readings.map(({ level }) => level)));
  if (scatter <= HIGH_SCATTER) return [];
  const [least, most] = extent(values).map(formatNumber);
  const message = `Over ${counted(values.length, 'deployment')} of the baseline, ${name} ranged from ${least} to ${most}, or about ${formatPercent(scatter)} either way. That is noise, or a drift that these cannot prove, so nothing was taken out. Raise "repeats", or measure on a quieter machine.`;
  return [{ kind: 'noise', message }];
}
