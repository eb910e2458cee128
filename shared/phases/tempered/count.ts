import { sum } from '../../numerics/statistics';
import { rowCountOf, type Series } from '../series';
import type { Partition, Segmenter } from './segmenter';
import type { Tempering } from './tempering';
import { beatsWandering } from './wandering';

/** For each column of readings, times the logarithm of the number of independent rows, as in an information criterion. */
const PRICE_PER_COLUMN = 0.85;
/** For each independent row. No phase is truly Gaussian, so without this a longer trace would always have more. */
const PRICE_PER_ROW = 0.08;
/** But a phase pays at most this for each row of its own, so that a rare one that is distinct survives. */
const MOST_PRICE_PER_OWN_ROW = 4;

/** The partition whose phases best earn their price, in tempered nats. The first one has a single phase. */
export function chooseCount(
  partitions: readonly Partition[],
  segmenter: Segmenter,
  features: Series,
  { temperature, readingCount }: Tempering,
): Partition {
  const independentRows = rowCountOf(features) / temperature;
  const priceOf = (ownRows: number): number =>
    PRICE_PER_COLUMN * readingCount * Math.log(Math.max(2, independentRows)) +
    Math.min(PRICE_PER_ROW * independentRows, (MOST_PRICE_PER_OWN_ROW * ownRows) / temperature);
  const worthOf = ({ score, sums }: Partition): number => score - sum(sums.map(([rows]) => priceOf(rows)));
  const isReal = (partition: Partition): boolean =>
    partition.sums.length === 1 || beatsWandering(features, segmenter.label(partition));
  return partitions.toSorted((left, right) => worthOf(right) - worthOf(left)).find(isReal) ?? partitions[0];
}
