import { type Projection, persistentDirections, project } from '../projection';
import type { Series } from '../series';
import { type Donors, donorsOf, fillHoles } from './fill';
import { type Readings, valuesOf } from './readings';
import { trainingSample } from './sample';
import { fitScale, type Scale, zScore } from './scale';

/** From readings to the standardised, complete and narrow series that every method works on. */
export interface Encoding {
  readonly scales: readonly Scale[];
  readonly donors: Donors;
  /** Only when there are more columns than a full covariance can bear. */
  readonly projection?: Projection;
}

const MOST_COLUMNS = 10;

export function fitEncoding(readings: Readings): { readonly encoding: Encoding; readonly series: Series } {
  const scales = readings.columns.flatMap((column) => fitScale(column) ?? []);
  const scores = zScores(readings, scales);
  const donors = donorsOf(scores);
  fillHoles(scores, donors);
  if (scales.length <= MOST_COLUMNS) return { encoding: { scales, donors }, series: scores };
  const projection = persistentDirections(trainingSample(scores), MOST_COLUMNS, 1);
  return { encoding: { scales, donors, projection }, series: project(scores, projection) };
}

export function encode(readings: Readings, { scales, donors, projection }: Encoding): Series {
  const scores = zScores(readings, scales);
  fillHoles(scores, donors);
  return projection ? project(scores, projection) : scores;
}

export function encodedWidth({ scales, projection }: Encoding): number {
  return projection?.length ?? Math.max(1, scales.length);
}

/** With no column that varies, it is a single column of zeros. */
function zScores(readings: Readings, scales: readonly Scale[]): Series {
  const width = Math.max(1, scales.length);
  const rows = readings.rowSeconds.length;
  const values = new Float32Array(rows * width);
  for (const [column, scale] of scales.entries()) {
    const raw = valuesOf(readings, scale.column);
    for (let row = 0; row < rows; row++) values[row * width + column] = raw ? zScore(raw[row], scale) : Number.NaN;
  }
  return { width, values, runs: readings.runs };
}
