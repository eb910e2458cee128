import type { Donors } from '../base/model';
import { columnOf, type NumberTable, rowCountOf, rowOf, type Series, type Span } from '../base/series';

const DONORS = 100;
const LONGEST_HOLD_ROWS = 3;
/** It is added to a column's mean step, so that a nearly constant column does not outweigh the rest. */
const LEAST_STEP = 0.05;

export function donorsOf(series: Series): Donors {
  const weights = Array.from({ length: series.width }, (_, column) => {
    const values = columnOf(series, column);
    let [count, total] = [0, 0];
    for (let row = 1; row < values.length; row++) {
      const step = Math.abs(values[row] - values[row - 1]);
      if (Number.isNaN(step)) continue;
      count++;
      total += step;
    }
    return 1 / (total / Math.max(1, count) + LEAST_STEP) ** 2;
  });
  return { rows: fullestRows(series), weights };
}

/** A few of the most complete rows, from all over the series. A reading that they lack is set to the mean. */
function fullestRows(series: Series): NumberTable {
  const rows = rowCountOf(series);
  const count = Math.min(rows, 4 * DONORS);
  const spaced = Array.from({ length: count }, (_, at) => Array.from(rowOf(series, Math.floor((at * rows) / count))));
  const holes = spaced.map((row) => row.filter(Number.isNaN).length);
  const tolerated = holes.toSorted((left, right) => left - right)[Math.floor(count / 20)];
  const fullest = spaced.filter((_, at) => holes[at] <= tolerated);
  return fullest
    .filter((_, at) => at % Math.ceil(fullest.length / DONORS) === 0)
    .map((row) => row.map((value) => Number(value.toFixed(3)) || 0));
}

/**
 * Fills every missing value, in place. A short hole holds the last reading. A long one, or a column that a trace lacks,
 * borrows from the donor most like the rest of the row: a constant there would pass for a phase of its own.
 */
export function fillHoles(series: Series, donors: Donors): void {
  for (const run of series.runs) fillRun(series, run, donors);
}

function fillRun(series: Series, run: Span, donors: Donors): void {
  const { values, width } = series;
  const lastReadRows = new Float64Array(width).fill(Number.NEGATIVE_INFINITY);
  let first = run.from;
  while (first < run.to - 1 && rowOf(series, first).every(Number.isNaN)) first++;
  for (let row = first; row < run.to; row++) {
    let holes = 0;
    for (let column = 0; column < width; column++) {
      if (Number.isNaN(values[row * width + column])) holes++;
      else lastReadRows[column] = row;
    }
    if (holes === 0) continue;
    const cells = rowOf(series, row);
    for (let column = 0; column < width; column++) {
      const holds = row - lastReadRows[column] <= LONGEST_HOLD_ROWS || (holes === width && row > first);
      if (holds && Number.isNaN(cells[column])) cells[column] = values[(row - 1) * width + column];
    }
    if (cells.some(Number.isNaN)) borrow(cells, donors);
  }
  for (let row = run.from; row < first; row++) values.set(rowOf(series, first), row * width);
}

function borrow(cells: Float32Array, { rows, weights }: Donors): void {
  let [best, least] = [rows[0], Number.POSITIVE_INFINITY];
  for (const donor of rows) {
    let distance = 0;
    for (let column = 0; column < cells.length; column++) {
      if (!Number.isNaN(cells[column])) distance += weights[column] * (cells[column] - donor[column]) ** 2;
    }
    if (distance < least) [best, least] = [donor, distance];
  }
  for (const [column, value] of best.entries()) if (Number.isNaN(cells[column])) cells[column] = value;
}
