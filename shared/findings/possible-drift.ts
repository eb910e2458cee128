import { encodingFor } from '../models/data/observations';
import type { Model } from '../models/model';
import { LeastSquares } from '../numerics/least-squares';
import { fisherZ, mean } from '../numerics/statistics';
import { indexesBelow, indexOfLargest, itemsAt } from '../numerics/vectors';
import { type Value, valueIn } from '../space/dimension';
import { featuresOf } from '../space/encoding';
import { residualsOf } from './held-out';

const LEAST_SAMPLES = 12;
/** The order is weighed beside the few features that explain the most, one for so many samples. */
const SAMPLES_FOR_EACH_FEATURE = 8;
const MOST_FEATURES = 4;
/** In standard errors. It is lenient, since all that follows is a suggestion to look. */
const LEAST_Z = 2;
const LEAST_CHANGE = 0.1;

/**
 * How much a metric seems to have changed from the first sample to the last, as a fraction, when the samples are too
 * few or too scattered for `findDrift` to be sure. A table's rows are taken to be in the order of measuring.
 * Undefined when the order tells nothing, as in a sorted table, or when controls have measured the drift directly.
 */
export function possibleDrift(model: Model, metric: string): number | undefined {
  const residuals = residualsOf(model, metric);
  // A search for a goal makes later samples differ from earlier ones by design.
  if (!residuals || model.baseline || model.goal) return undefined;
  const own = indexesBelow(residuals.samples.length).filter((row) => residuals.samples[row].purpose !== 'reuse');
  if (own.length < LEAST_SAMPLES) return undefined;
  const values = itemsAt(residuals.measured, own);
  const columns = model.space.dimensions.map(({ name }) =>
    own.map((row) => valueIn(residuals.samples[row].configuration, name)),
  );
  if ([values, ...columns].some(isSorted)) return undefined;
  const encodings = (['log', 'linear'] as const).map((scale) => encodingFor(model.space, model.samples, scale));
  const features = own.map((row, place) => [
    place / (own.length - 1),
    residuals.predicted[row],
    ...encodings.flatMap((each) => featuresOf(each.columns, each.encode(residuals.samples[row].configuration))),
  ]);
  const fit = (chosen: readonly number[]): LeastSquares => {
    const squares = new LeastSquares(chosen.length);
    for (const [row, value] of values.entries()) squares.add([...itemsAt(features[row], chosen), value - values[0]]);
    return squares;
  };

  const others = indexesBelow(features[0].length).slice(1);
  const chosen: number[] = [];
  while (chosen.length < Math.min(MOST_FEATURES, Math.floor(own.length / SAMPLES_FOR_EACH_FEATURE))) {
    chosen.push(others[indexOfLargest(others.map((other) => fit([...chosen, other]).rSquared()))]);
  }
  const [without, withOrder] = [fit(chosen), fit([0, ...chosen])];
  const explained = (withOrder.rSquared() - without.rSquared()) / (1 - without.rSquared());
  const [slope] = withOrder.line().slopes;
  const change = residuals.scale === 'log' ? Math.expm1(slope) : slope / mean(values.map(Math.abs));
  const z = fisherZ(Math.sqrt(explained), own.length - chosen.length);
  return z >= LEAST_Z && Math.abs(change) >= LEAST_CHANGE ? change : undefined;
}

/** Numbers are sorted when they only rise or only fall, and categories when each lies in one block. */
function isSorted(column: readonly (Value | undefined)[]): boolean {
  const distinct = [...new Set(column)];
  const ranks = column.map((value) => (typeof value === 'number' ? value : distinct.indexOf(value)));
  const goes = (sign: number): boolean => ranks.every((rank, at) => at === 0 || sign * (rank - ranks[at - 1]) >= 0);
  return distinct.length > 1 && (goes(1) || goes(-1));
}
