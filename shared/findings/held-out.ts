import { heldOutOf } from '../models/cross-validation';
import { hasValue } from '../models/data/observations';
import { fromScale, scaleFor, toScale } from '../models/data/target';
import { fitModel } from '../models/fit-model';
import type { HeldOut, Model } from '../models/model';
import { correlation, fisherZ, mean, median, quantile, ranksOf } from '../numerics/statistics';
import { itemsAt } from '../numerics/vectors';
import { configurationKey } from '../space/dimension';
import type { Scale } from '../space/encoding';
import type { Sample } from '../study/sample';
import type { Problem } from '../study/study';

/** Fisher's z that held-out predictions must reach. It is strict, since held-out predictions are not independent. */
const LEAST_SIGNAL_Z = 3;

/** A metric's samples, with what the model said of each when it was fitted without it. All on one scale. */
export interface Residuals {
  readonly scale: Scale;
  readonly samples: readonly Sample[];
  readonly measured: readonly number[];
  readonly predicted: readonly number[];
  readonly residuals: readonly number[];
}

/** Undefined when there were too few samples to hold any out. */
export function residualsOf(model: Model, metric: string): Residuals | undefined {
  const points = model.fits[metric].heldOut?.points;
  if (!points) return undefined;
  const scale = scaleFor(points.flatMap(({ measured, predicted }) => [measured, predicted]));
  const measured = points.map((point) => toScale(scale, point.measured));
  const predicted = points.map((point) => toScale(scale, point.predicted));
  const samples = model.samples.filter((sample) => hasValue(sample, metric));
  return { scale, samples, measured, predicted, residuals: measured.map((value, row) => value - predicted[row]) };
}

/** The model's held-out error. Controls and pairs repeat two configurations many times, and each of those counts once. */
export function heldOutErrorOf(model: Model, metric: string): HeldOut | undefined {
  const { heldOut } = model.fits[metric];
  if (!heldOut || !model.baseline) return heldOut;
  const points = itemsAt(heldOut.points, distinctRows(model.samples.filter((sample) => hasValue(sample, metric))));
  return heldOutOf(
    points.map(({ measured }) => measured),
    points.map(({ predicted }) => predicted),
  );
}

/** The index of the last sample of each configuration. */
function distinctRows(samples: readonly Pick<Sample, 'configuration'>[]): number[] {
  return [...new Map(samples.map(({ configuration }, row) => [configurationKey(configuration), row])).values()];
}

/** Whether the dimensions tell anything about the metric. A configuration counts once, however often it ran. */
export function hasSignal(
  residuals: Pick<Residuals, 'measured' | 'predicted'> & { samples: readonly Pick<Sample, 'configuration'>[] },
): boolean {
  const rows = distinctRows(residuals.samples);
  const [measured, predicted] = [itemsAt(residuals.measured, rows), itemsAt(residuals.predicted, rows)];
  const best = Math.max(correlation(measured, predicted), correlation(ranksOf(measured), ranksOf(predicted)));
  return fisherZ(best, measured.length) > LEAST_SIGNAL_Z;
}

/** A standard deviation that a few wild values do not move: by the 80th percentile of the sizes, 1.28 for a normal. */
export function robustSize(values: readonly number[]): number {
  return quantile(values.map(Math.abs), 0.8) / 1.28;
}

const LEAST_SAMPLES = 8;
/** A trend must be this many standard errors, and change the metric by the fraction `LEAST_CHANGE`, to be a drift. */
const LEAST_TREND_Z = 3;
const LEAST_CHANGE = 0.02;
/** The share of a drift that is assumed to remain once a straight line has been taken out. */
const LEFTOVER_SHARE = 0.1;

export interface Drift {
  /** From the first deployment to the last, as a fraction of the metric. */
  readonly change: number;
  /** What may be left of it in `steadyModel`, as a deviation on the residuals' scale: no drift is exactly straight. */
  readonly leftover: number;
  /** Of this metric alone, fitted with the drift taken out. */
  readonly steadyModel: Model;
}

/**
 * A trend with the order of deployment that the configurations do not explain. A sampler moves on as it learns, so
 * a trend alone proves nothing: it counts only if the model predicts clearly better without it.
 */
export function findDrift(problem: Problem, model: Model, metric: string): Drift | undefined {
  const before = residualsOf(model, metric);
  const rows = before?.samples.flatMap(({ round }, row) => (round > 0 ? [row] : [])) ?? [];
  if (!before || rows.length < LEAST_SAMPLES) return undefined;
  const places = new Map(model.samples.filter(({ round }) => round > 0).map((sample, place) => [sample, place]));
  const order = rows.map((row) => places.get(before.samples[row]) as number);

  // The model may have taken part of a drift for an effect, so the measurements' own trend is a candidate too.
  const [trend] = [before.residuals, before.measured]
    .map((values) => trendOf(order, itemsAt(values, rows)))
    .sort((left, right) => left.scatter - right.scatter);
  const total = trend.slope * (order[order.length - 1] - order[0]);
  const changeOf = (shift: number): number =>
    before.scale === 'log' ? Math.expm1(shift) : shift / mean(before.measured.map(Math.abs));
  if (Math.abs(trend.z) < LEAST_TREND_Z || Math.abs(changeOf(total)) < LEAST_CHANGE) return undefined;
  // A search for a goal gives its samples a trend by design, so there only repeats can show a drift.
  if (model.goal && !doRepeatsFollow(trend.slope, before, rows, order)) return undefined;

  const steady = model.samples.map((sample) =>
    shifted(sample, metric, before, -trend.slope * (places.get(sample) ?? 0)),
  );
  const steadyModel = fitModel({ ...problem, metrics: problem.metrics.filter(({ name }) => name === metric) }, steady);
  const after = residualsOf(steadyModel, metric) as Residuals;
  const needed = Math.exp(-(LEAST_TREND_Z ** 2) / (2 * rows.length));
  if (robustSize(after.residuals) >= needed * robustSize(before.residuals)) return undefined;
  // The first slope was chosen for standing out, so what the steady model still misses corrects it.
  const rest = trendOf(order, itemsAt(after.residuals, rows)).slope * (order[order.length - 1] - order[0]);
  return { change: changeOf(total + rest), leftover: LEFTOVER_SHARE * Math.abs(total), steadyModel };
}

/** Whether configurations that were deployed again typically moved by at least half of what the slope says. */
function doRepeatsFollow(
  slope: number,
  { samples, measured }: Residuals,
  rows: readonly number[],
  order: readonly number[],
): boolean {
  const firsts = new Map<string, number>();
  const shares = rows.flatMap((row, at) => {
    const key = configurationKey(samples[row].configuration);
    const first = firsts.get(key) ?? at;
    firsts.set(key, first);
    return first === at ? [] : (measured[row] - measured[rows[first]]) / (slope * (order[at] - order[first]));
  });
  return shares.length > 0 && median(shares) >= 0.5;
}

/** Pairs half the study apart give a slope that wild samples do not move (Theil's incomplete method). */
function trendOf(order: readonly number[], values: readonly number[]): { slope: number; z: number; scatter: number } {
  const half = Math.ceil(order.length / 2);
  const slope = median(order.slice(half).map((at, row) => (values[row + half] - values[row]) / (at - order[row])));
  const rest = values.map((value, row) => value - slope * order[row]);
  const centre = median(rest);
  const z = fisherZ(correlation(order, ranksOf(values)), order.length);
  return { slope, z, scatter: robustSize(rest.map((value) => value - centre)) };
}

function shifted(sample: Sample, metric: string, { scale }: Residuals, shift: number): Sample {
  if (!hasValue(sample, metric)) return sample;
  return {
    ...sample,
    metrics: { [metric]: fromScale(scale, toScale(scale, sample.metrics[metric]) + shift) },
    repeats: {},
  };
}
