import { hasValue } from '../models/data/observations';
import { scaleFor, toScale } from '../models/data/target';
import type { Model } from '../models/model';
import { correlation, fisherZ, quantile, ranksOf } from '../numerics/statistics';
import type { Scale } from '../space/encoding';
import type { Sample } from '../study/sample';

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

/** Whether the dimensions tell anything about the metric. */
export function hasSignal({ measured, predicted }: Residuals): boolean {
  const best = Math.max(correlation(measured, predicted), correlation(ranksOf(measured), ranksOf(predicted)));
  return fisherZ(best, measured.length) > LEAST_SIGNAL_Z;
}

/** A standard deviation that a few wild values do not move: by the 80th percentile of the sizes, 1.28 for a normal. */
export function robustSize(values: readonly number[]): number {
  return quantile(values.map(Math.abs), 0.8) / 1.28;
}
