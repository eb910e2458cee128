import { countEach } from '../cells/grouping';
import { looseName } from '../cells/text';
import { parseQuantity } from '../cells/units';
import { isFilled } from '../csv/rows';
import type { RowOutcome, TextColumn } from './layout';

const REMARKS = /^(notes?|comments?|remarks?|description|date|datetime|timestamp)$/;
const COUNTERS = /^(|(run|trial|row|experiment)?(id|no|number|index)?|rep|repeat|repetition|unnamed0)$/;
const FEWEST_ROWS_TO_JUDGE = 6;

/** Remarks, dates, and the numbers of rows and runs. As dimensions they would make every repeat a new configuration. */
export function isBookkeeping({ name, cells }: TextColumn): boolean {
  const loose = looseName(name);
  if (name === '' || REMARKS.test(loose)) return true;
  if (!COUNTERS.test(loose)) return false;
  const values = [...new Set(cells.map((cell) => cell.trim()))];
  const countsUp = values.every((value) => /^\d+$/.test(value) && Number(value) <= values.length);
  return countsUp || (values.length === cells.length && loose.endsWith('id'));
}

/**
 * Numeric columns that were measured rather than set. A value that changes on nearly every row is one, if it stands
 * after the metrics, or if the other columns already make up a grid. In a random search neither holds.
 */
export function otherMeasurements(columns: readonly TextColumn[], metrics: readonly TextColumn[]): TextColumn[] {
  const others = columns.filter((column) => !metrics.includes(column));
  const firstMetric = columns.findIndex((column) => metrics.includes(column));
  const varying = others.filter(changesOnMostRows);
  const hasGrid = isGrid(others.filter((column) => !varying.includes(column)));
  const followsMetric = (column: TextColumn): boolean => firstMetric > 0 && columns.indexOf(column) > firstMetric;
  return varying.filter((column) => followsMetric(column) || (hasGrid && hasFractions(column)));
}

/** As in samples.csv, what follows a status is no setting, if the column before it is blank wherever a row failed. */
export function afterStatus(
  columns: readonly TextColumn[],
  status: TextColumn,
  outcomes: readonly RowOutcome[],
): TextColumn[] {
  const at = columns.indexOf(status);
  const failed = outcomes.flatMap((outcome, row) => (outcome.status === 'ok' ? [] : row));
  const followsMetric = at >= 2 && failed.length > 0 && !failed.some((row) => isFilled(columns[at - 1].cells[row]));
  return followsMetric ? columns.slice(at + 1) : [];
}

function hasFractions({ cells, mark }: TextColumn): boolean {
  return cells.some((cell) => !Number.isInteger(parseQuantity(cell.trim(), mark)?.value ?? 0));
}

export function changesOnMostRows({ cells, mark }: TextColumn): boolean {
  const filled = cells.filter(isFilled);
  if (filled.length < FEWEST_ROWS_TO_JUDGE || new Set(filled).size <= 0.75 * filled.length) return false;
  return filled.filter((cell) => parseQuantity(cell.trim(), mark)).length > 0.75 * filled.length;
}

/** Nearly every combination occurs, each as often as the next and only a few times. */
function isGrid(columns: readonly TextColumn[]): boolean {
  if (columns.length === 0) return false;
  const keys = columns[0].cells.map((_, row) => JSON.stringify(columns.map(({ cells }) => cells[row].trim())));
  const counts = [...countEach(keys).values()];
  const combinations = columns.reduce((product, { cells }) => product * new Set(cells).size, 1);
  const isEven = counts.every((count) => count === counts[0]);
  return counts.length >= 0.9 * combinations && isEven && counts[0] < counts.length;
}
