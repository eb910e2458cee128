import { indexOfLargest } from '../numerics/vectors';
import type { Point } from '../space/box';
import type { Row } from '../space/encoding';
import type { Survey } from './survey';

const POOL = 700;
const MIN_SAMPLES_TO_GUIDE = 4;

/** Too few deployments have ended `ok` for a model to tell where to look. */
export function isTooEarly({ observations }: Survey): boolean {
  return (observations[0]?.values.length ?? 0) < MIN_SAMPLES_TO_GUIDE;
}

/** Maximin: each point is the farthest from all that are taken, less so where deployments are likely to fail. */
export function spreadOut(survey: Survey, count: number): Point[] {
  const pool = survey.drawUniformly(POOL);
  const rows = pool.map((point) => survey.rowAt(point));
  const chances = survey.chancesAt(pool);
  const gaps = pool.map(() => survey.encoding.columns.length + 1);
  const keepAwayFrom = (taken: Row): void => {
    for (const [index, row] of rows.entries()) gaps[index] = Math.min(gaps[index], distance(row, taken));
  };
  for (const point of survey.takenPoints()) keepAwayFrom(survey.rowAt(point));

  return Array.from({ length: Math.min(count, pool.length) }, () => {
    const farthest = indexOfLargest(gaps.map((gap, index) => (gap < 0 ? gap : gap * chances[index])));
    keepAwayFrom(rows[farthest]);
    gaps[farthest] = -1;
    return pool[farthest];
  });
}

/** The sum over columns, where two categories are 1 apart. */
function distance(left: Row, right: Row): number {
  let total = 0;
  for (let column = 0; column < left.length; column++) total += Math.min(1, Math.abs(left[column] - right[column]));
  return total;
}
