import { clamp, deviation, mean } from '../../numerics/statistics';
import type { Column } from '../../study/trace';
import type { ColumnScale, ReadingEncoding } from '../base/model';
import { persistentDirections, project } from '../base/projection';
import type { Series } from '../base/series';
import { donorsOf, fillHoles } from './fill';
import { present, type Readings, thresholdsOf, valuesOf } from './readings';
import { trainingSample } from './sample';

const MOST_COLUMNS = 10;

export function fitEncoding(readings: Readings): { readonly encoding: ReadingEncoding; readonly series: Series } {
  const scales = readings.columns.flatMap((column) => fitScale(column) ?? []);
  const scores = zScores(readings, scales);
  const donors = donorsOf(scores);
  fillHoles(scores, donors);
  if (scales.length <= MOST_COLUMNS) return { encoding: { scales, donors }, series: scores };
  const projection = persistentDirections(trainingSample(scores), MOST_COLUMNS, 1);
  return { encoding: { scales, donors, projection }, series: project(scores, projection) };
}

export function encode(readings: Readings, { scales, donors, projection }: ReadingEncoding): Series {
  const scores = zScores(readings, scales);
  fillHoles(scores, donors);
  return projection ? project(scores, projection) : scores;
}

export function encodedWidth({ scales, projection }: ReadingEncoding): number {
  return projection?.length ?? Math.max(1, scales.length);
}

/** When no column varies, the result is a single column of zeros. */
function zScores(readings: Readings, scales: readonly ColumnScale[]): Series {
  const width = Math.max(1, scales.length);
  const rows = readings.rowSeconds.length;
  const values = new Float32Array(rows * width);
  for (const [column, scale] of scales.entries()) {
    const raw = valuesOf(readings, scale.column);
    for (let row = 0; row < rows; row++) values[row * width + column] = raw ? zScore(raw[row], scale) : Number.NaN;
  }
  return { width, values, runs: readings.runs };
}

/** At each end of a column, this many readings and this share of them are clipped as outliers. */
const WILD_READINGS = 2;
const WILD_SHARE = 1e-4;
/** A column whose skewness is above this is put on a logarithmic scale. */
const SKEWED = 1;
/** The knee is this share of the mean, so that nothing depends on a column's unit. */
const KNEE_SHARE = 0.1;
/** The spread is at least this share of the mean, so that a resource whose use barely moves does not seem to. */
const LEAST_SPREAD_SHARE = 0.02;

/** Undefined for a column that is empty or flat, and so cannot tell phases apart. */
function fitScale(column: Column): ColumnScale | undefined {
  const sorted = present(column.values).sort();
  const wild = WILD_READINGS + Math.floor(WILD_SHARE * sorted.length);
  const [low, high] = [sorted[wild], sorted[sorted.length - 1 - wild]];
  if (!(high - low > 1e-12 * Math.abs(high) + 1e-100)) return undefined;
  const held = sorted.map((value) => clamp(value, low, high));
  const { noticeable } = thresholdsOf(column);
  const level = mean(held);
  const knee = low >= 0 && skewness(held) > SKEWED ? Math.max(noticeable, KNEE_SHARE * level) : undefined;
  const bent = held.map((value) => bend(value, knee));
  const leastDifference = column.resource ? Math.max(noticeable, LEAST_SPREAD_SHARE * Math.abs(level)) : 0;
  const spread = Math.max(deviation(bent), bend(level + leastDifference, knee) - bend(level, knee));
  return { column: column.name, low, high, ...(knee && { knee }), centre: mean(bent), spread };
}

function zScore(value: number, { low, high, knee, centre, spread }: ColumnScale): number {
  return (bend(clamp(value, low, high), knee) - centre) / spread;
}

function bend(value: number, knee: number | undefined): number {
  return knee === undefined ? value : Math.log1p(value / knee);
}

function skewness(values: Float64Array): number {
  const [centre, spread] = [mean(values), deviation(values)];
  return mean(values.map((value) => ((value - centre) / spread) ** 3));
}
