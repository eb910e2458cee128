import { valuesOf } from '../advice/sample-groups';
import { toScale } from '../models/data/target';
import { fitLine, lineAt } from '../numerics/least-squares';
import { extent, mean, normalCdf, sum, unbiasedVariance, variance } from '../numerics/statistics';
import { studentLimit } from '../numerics/student';
import { indexOfLargest } from '../numerics/vectors';
import { configurationKey, INACTIVE, isNumeric, levelCount, type Value, valueAt, valueIn } from '../space/dimension';
import { LEAST_PAIRS } from '../study/baseline';
import type { Importance } from '../study/findings';
import { type CrossCheck, supportFor } from './cross-check';
import type { MetricSurface } from './surface';

/** A smaller share of all the effects is not worth a test. */
const LEAST_SHARE = 0.002;
/** The chance that noise passes for an effect of any of the dimensions. */
const FALSE_EFFECT_RATE = 0.05;
/** "No effect" means less than this share of the effects or, where there are none, this fraction of the metric. */
const NEGLIGIBLE_SHARE = 0.05;
const NEGLIGIBLE_FRACTION = 0.01;
/**
 * With this many samples, one dimension could still hide all of the model's error. With more, it could hide ever
 * less. `npm run bench:verdicts` checks it.
 */
const SAMPLES_TO_HIDE_ALL = 8;
/** Nothing is known of a number beyond its sampled values, so at most this share of the space may lie there. */
const MOST_UNSAMPLED = 0.1;

export interface ImportanceInput {
  readonly surface: MetricSurface;
  readonly check: CrossCheck;
  /** The model as a whole predicts samples that it never saw. */
  readonly hasSignal: boolean;
  /** An effect that moves the metric by less may be what is left of a drift. */
  readonly leastDeviation: number;
}

/** Each dimension's share of the total effects, and whether the samples show an effect, show none, or cannot tell. */
export function importanceOf(input: ImportanceInput): Importance[] {
  const { effects, modelled } = input.surface;
  const seen = effects.map((effect, axis) => (isSeen(input, axis) || wasContrasted(input.surface, axis) ? effect : 0));
  return modelled.space.dimensions
    .map(({ name }, axis): Importance => {
      const effect = seen[axis] > 0 ? 'seen' : isRuledOut(input, axis) ? 'none' : 'unknown';
      return { dimension: name, share: seen[axis] / (sum(seen) || 1), effect };
    })
    .sort((left, right) => right.share - left.share);
}

/** Knowing the dimension must improve the predictions of samples that the model never saw. */
function isSeen({ surface: { effects }, check, hasSignal, leastDeviation }: ImportanceInput, axis: number): boolean {
  if (!hasSignal || effects[axis] <= Math.max(LEAST_SHARE * sum(effects), leastDeviation ** 2)) return false;
  if (axis === indexOfLargest(effects)) return true;
  const { witnesses } = check;
  const without = check.predictWithout(axis, witnesses);
  const contributions = witnesses.map(({ predicted }, row) => predicted - without[row]);
  const measured = witnesses.map((witness) => witness.measured);
  return effects.length * normalCdf(-supportFor(contributions, measured, without)) < FALSE_EFFECT_RATE;
}

/** Whether two configurations that differ in this dimension alone were each deployed often, and clearly differ. */
function wasContrasted({ modelled, metric, scale }: MetricSurface, axis: number): boolean {
  const { name } = modelled.space.dimensions[axis];
  const repeated = [...modelled.sampleGroups.values()]
    .filter(({ ok }) => ok.length >= LEAST_PAIRS)
    .map(({ configuration, ok }) => ({
      rest: configurationKey({ ...configuration, [name]: 0 }),
      values: valuesOf(ok, metric).map((value) => toScale(scale, value)),
    }));
  return repeated.some((left, at) =>
    repeated.slice(0, at).some((right) => {
      const sides = [left.values, right.values];
      const error = Math.sqrt(sum(sides.map((values) => unbiasedVariance(values) / values.length)));
      const freedom = Math.min(...sides.map(({ length }) => length)) - 1;
      return (
        left.rest === right.rest &&
        Math.abs(mean(left.values) - mean(right.values)) > studentLimit(1 - FALSE_EFFECT_RATE, freedom) * error
      );
    }),
  );
}

/** A true effect is at most the modelled one and what hides in the model's errors, added as deviations. */
function isRuledOut({ surface, check, hasSignal }: ImportanceInput, axis: number): boolean {
  const { effects, modelled, scale } = surface;
  const { witnesses } = check;
  if (levelCount(modelled.space.dimensions[axis]) < 2) return true;
  // A dimension may do anything to runs that were cut off.
  if (witnesses.some(({ isBound }) => isBound)) return false;
  if (witnesses.length === 0 || !wasTried(surface, check, axis)) return false;
  const error = mean(witnesses.map(({ measured, predicted }) => (measured - predicted) ** 2));
  const size = scale === 'log' ? 1 : mean(witnesses.map(({ measured }) => Math.abs(measured)));
  const limit = hasSignal ? Math.sqrt(NEGLIGIBLE_SHARE * sum(effects)) : NEGLIGIBLE_FRACTION * size;
  const isWithin = (samples: number): boolean =>
    Math.sqrt(effects[axis]) + Math.sqrt(error * Math.sqrt(SAMPLES_TO_HIDE_ALL / samples)) <= limit;
  return isWithin(witnesses.length) && isWithin(witnesses.length * independenceOf(check, axis));
}

/** Each category must have run twice, and a number over nearly all its range. */
function wasTried({ points, modelled }: MetricSurface, { witnesses }: CrossCheck, axis: number): boolean {
  const dimension = modelled.space.dimensions[axis];
  const tried = witnesses.flatMap(({ configuration }) => valueIn(configuration, dimension.name) ?? []);
  const all = points.flatMap((point) => (point[axis] === INACTIVE ? [] : valueAt(dimension, point[axis])));
  const ranTwice = (value: Value): boolean => tried.indexOf(value) < tried.lastIndexOf(value);
  if (new Set(tried).size < 2) return false;
  if (!isNumeric(dimension) || levelCount(dimension) === 2) return [...new Set(all)].every(ranTwice);
  const [low, high] = extent(tried.map(Number));
  return all.filter((value) => Number(value) < low || Number(value) > high).length <= MOST_UNSAMPLED * all.length;
}

/** The share of a dimension's variation that the others do not mimic. Its effect could pass for theirs in the rest. */
function independenceOf({ witnesses, columns }: CrossCheck, axis: number): number {
  const column = columns.findIndex((each) => each.axis === axis);
  const own = witnesses.map(({ row }) => row[column]);
  const others = witnesses.map(({ row }) => row.filter((_, at) => columns[at].axis !== axis));
  const { line } = fitLine(others, own);
  return variance(own.map((value, row) => value - lineAt(line, others[row]))) / variance(own);
}
