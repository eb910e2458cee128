import { fitLine } from '../../numerics/least-squares';
import type { Random } from '../../numerics/random';
import { median, unbiasedVariance } from '../../numerics/statistics';
import { indexesBelow, itemsAt } from '../../numerics/vectors';
import { type EncodedColumn, Encoding, featuresOf, type PriorCell, type Row, type Scale } from '../../space/encoding';
import type { SpaceDefinition } from '../../space/space';
import { boundsOn } from '../../study/cutoff';
import { repeatsOf, type Sample } from '../../study/sample';
import { standardise, type Target, targetFor } from './target';

/** At least one row. Targets are standardised: of order 1, about 0. */
export interface Dataset {
  readonly columns: readonly EncodedColumn[];
  readonly rows: readonly Row[];
  readonly targets: readonly number[];
  /** The variance of each target that its repeats show; 0 without repeats. */
  readonly noises: readonly number[];
  /** An error this large suggests a broken measurement more than a cliff. */
  readonly grossError?: number;
  /** Present when some samples were cut off. Only the Gaussian process learns from them, and none is ever held out. */
  readonly bounds?: Bounds;
  /** Present when the rows also hold what earlier studies expect of the target. Only the Gaussian process uses that. */
  readonly priorCells?: readonly PriorCell[];
}

/** Further rows, of which it is known only that their targets are at least these. */
export type Bounds = Pick<Dataset, 'rows' | 'targets'>;

export function subsetOf(data: Dataset, members: readonly number[]): Dataset {
  return {
    ...data,
    rows: itemsAt(data.rows, members),
    targets: itemsAt(data.targets, members),
    noises: itemsAt(data.noises, members),
  };
}

/** All the data, or a random part when there are more than `count` rows, bounds included. */
export function atMost(count: number, data: Dataset, random: Random): Dataset {
  const { rows, targets } = data.bounds ?? { rows: [], targets: [] };
  const total = data.rows.length + rows.length;
  if (total <= count) return data;
  const valueCount = Math.ceil((count * data.rows.length) / total);
  const part = subsetOf(data, random.sample(indexesBelow(data.rows.length), valueCount));
  if (!data.bounds) return part;
  const kept = random.sample(indexesBelow(rows.length), count - valueCount);
  return { ...part, bounds: { rows: itemsAt(rows, kept), targets: itemsAt(targets, kept) } };
}

export function lineThrough({ columns, rows, targets }: Dataset): ReturnType<typeof fitLine> {
  const features = rows.map((row) => featuresOf(columns, row));
  return fitLine(features, targets);
}

/** What the samples say about one metric. */
export interface Observations {
  readonly values: readonly number[];
  readonly target: Target;
  readonly data: Dataset;
}

/** The variance of a median of normal values, over that of their mean. */
const MEDIAN_INEFFICIENCY = Math.PI / 2;
/** A few repeats say little about their own variance, so the study's typical one counts as this many more. */
const POOLED_REPEATS = 4;
/** A sample that is this many times off what the others predict is more likely broken than on a cliff. */
const GROSS_FACTOR = 10;

export function encodingFor(space: SpaceDefinition, samples: readonly Sample[], scale: Scale): Encoding {
  const seen = samples.map((sample) => sample.configuration);
  return new Encoding(space.dimensions, seen, scale);
}

export function hasValue(sample: Sample, metric: string): boolean {
  return sample.status === 'ok' && Number.isFinite(sample.metrics[metric]);
}

/** Undefined when no sample has a value of the metric. */
export function observe(
  samples: readonly Sample[],
  metric: string,
  encoding: Encoding,
  scale: Scale,
): Observations | undefined {
  const measured = samples.filter((sample) => hasValue(sample, metric));
  if (measured.length === 0) return undefined;
  const values = measured.map((sample) => sample.metrics[metric]);
  const cutOff = boundsOn(metric, samples);
  const target = targetFor([...values, ...cutOff.map(({ timeoutSeconds }) => timeoutSeconds)], scale);
  const repeats = measured.map((sample) =>
    repeatsOf(sample, metric)
      .map((value) => standardise(target, value))
      .filter(Number.isFinite),
  );
  const rows = measured.map((sample) => encoding.encode(sample.configuration));
  const data = {
    columns: encoding.columns,
    rows,
    priorCells: encoding.priorCellsOf(metric, rows),
    targets: values.map((value) => standardise(target, value)),
    noises: noisesOfMedians(repeats),
    grossError: target.scale === 'log' ? Math.log(GROSS_FACTOR) / target.spread : undefined,
  };
  const bounds = {
    rows: cutOff.map(({ configuration }) => encoding.encode(configuration)),
    targets: cutOff.map(({ timeoutSeconds }) => standardise(target, timeoutSeconds)),
  };
  return { values, target, data: cutOff.length > 0 ? { ...data, bounds } : data };
}

function noisesOfMedians(repeats: readonly (readonly number[])[]): number[] {
  const repeated = repeats.filter((values) => values.length > 1);
  if (repeated.length === 0) return repeats.map(() => 0);
  const pooled = median(repeated.map(unbiasedVariance));
  return repeats.map((values) => {
    if (values.length < 2) return pooled;
    const freedom = values.length - 1;
    const ofOne = (POOLED_REPEATS * pooled + freedom * unbiasedVariance(values)) / (POOLED_REPEATS + freedom);
    return (ofOne * (values.length > 2 ? MEDIAN_INEFFICIENCY : 1)) / values.length;
  });
}
