import { ModelledSpace } from '../advice/modelled-space';
import type { PhaseEffect } from '../contracts/phases';
import type { Model } from '../models/model';
import { Random } from '../numerics/random';
import { mean, median } from '../numerics/statistics';
import { type Dimension, INACTIVE, isNumeric, levelAtFraction, valueAt } from '../space/dimension';
import type { Sample } from '../study/sample';
import type { Problem } from '../study/study';
import { formatSeconds } from '../text/quantities';
import { conclude } from './conclude';

/** One deployment, with the seconds that each of its traces spent in each phase. */
export interface PhasedSample {
  readonly sample: Sample;
  readonly traceSeconds: readonly (readonly number[])[];
}

/** Fitting takes time cubic in the samples, once for each phase, and this many already show an effect. */
const MOST_SAMPLES = 300;
const SWEEP_POINTS = 100;
const SWEEP_LEVELS = 12;
/** A smaller change, as a part of the whole run, is not worth a sentence. */
const LEAST_CHANGE = 0.05;

/** A model whose metrics are the phases: the seconds that a replica spends in each, over the whole space. */
export function modelPhaseTimes(
  problem: Problem,
  phases: readonly string[],
  phased: readonly PhasedSample[],
): { model: Model; effects: PhaseEffect[] } {
  const samples = phased.slice(0, MOST_SAMPLES).map(({ sample, traceSeconds }): Sample => {
    const seconds = phases.map((name, phase) => [name, mean(traceSeconds.map((trace) => trace[phase]))] as const);
    return {
      ...sample,
      metrics: Object.fromEntries(seconds),
      repeats: Object.fromEntries(seconds.map(([name, value]) => [name, [value]])),
    };
  });
  const metrics = phases.map((name) => ({ name, better: 'lower', min: 0 }) as const);
  const { model, findings } = conclude(
    { ...problem, metrics, goal: undefined, cost: undefined, baseline: undefined, compare: undefined },
    samples,
  );
  const leastSeconds =
    LEAST_CHANGE * median(samples.map((sample) => phases.reduce((total, name) => total + sample.metrics[name], 0)));
  // The time of an only phase is the running time, which the study models already.
  const effects = (phases.length > 1 ? phases : []).flatMap((phase) => {
    const [{ dimension, share }] = findings.metrics[phase].importance;
    return share > 0 ? (effectOf(model, phase, dimension, leastSeconds) ?? []) : [];
  });
  return { model, effects };
}

interface LevelTime {
  readonly level: number;
  readonly seconds: number;
}

function effectOf(model: Model, phase: string, name: string, leastSeconds: number): PhaseEffect | undefined {
  const axis = model.space.dimensions.findIndex((dimension) => dimension.name === name);
  const times = sweep(model, phase, axis).sort((left, right) => left.seconds - right.seconds);
  const [least, most] = [times[0], times[times.length - 1]];
  if (times.length < 2 || most.seconds - least.seconds < leastSeconds) return undefined;
  return { phase, dimension: name, text: `${phase} time ${describeChange(model.space.dimensions[axis], least, most)}` };
}

/** The phase's mean seconds at some of the dimension's levels, over the valid settings of the other dimensions. */
function sweep(model: Model, phase: string, axis: number): LevelTime[] {
  const { space, predictor } = new ModelledSpace(model);
  const points = space.draw(new Random(0, 'phase-times'), SWEEP_POINTS).filter((point) => point[axis] !== INACTIVE);
  const levels = new Set(
    Array.from({ length: SWEEP_LEVELS }, (_, index) =>
      levelAtFraction(space.dimensions[axis], index / (SWEEP_LEVELS - 1)),
    ),
  );
  return [...levels].flatMap((level) => {
    const moved = points.map((point) => point.with(axis, level)).filter((point) => space.isValid(point));
    const atLevel = space.whole.with(axis, { low: level, high: level });
    const valid = moved.length > 0 ? moved : space.draw(new Random(0, level), SWEEP_POINTS, atLevel);
    if (valid.length === 0) return [];
    const configurations = valid.map((point) => space.configurationAt(point));
    return { level, seconds: Math.max(0, mean(predictor.smoothed(phase, configurations))) };
  });
}

function describeChange(dimension: Dimension, least: LevelTime, most: LevelTime): string {
  // To two digits of the longer time, so that next to nothing reads as 0.
  const unit = 10 ** (Math.floor(Math.log10(most.seconds)) - 1);
  const time = ({ seconds }: LevelTime): string => formatSeconds(unit * Math.round(seconds / unit));
  const value = ({ level }: LevelTime): string => String(valueAt(dimension, level));
  if (!isNumeric(dimension))
    return `is ${time(most)} with ${dimension.name}=${value(most)} and ${time(least)} with ${dimension.name}=${value(least)}`;
  const [from, to] = least.level < most.level ? [least, most] : [most, least];
  return `${from === least ? 'rises' : 'falls'} from ${time(from)} to ${time(to)} as ${dimension.name} rises from ${value(from)} to ${value(to)}`;
}
