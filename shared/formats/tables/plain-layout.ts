import { InputError } from '../../errors';
import type { Warning } from '../../study/warnings';
import { describeLines, quote } from '../../text/wording';
import { countEach } from '../cells/grouping';
import { isMissing } from '../cells/numbers';
import { looseName } from '../cells/text';
import { parseQuantity } from '../cells/units';
import { isFilled, type SheetRow } from '../csv/rows';
import { columnsOf, type Sheet, summaryColumn, type TextColumn } from '../csv/sheet';
import { type RowOutcome, requestedMetrics, type TableLayout, type TableRequest } from './layout';
import { statusOf } from './samples-csv';

/** Any table: the metrics are the columns asked for, or else the last, and the others are dimensions. */
export function plainLayout(sheet: Sheet, request: TableRequest): TableLayout {
  const { rows, warnings } = withoutFooter(sheet.rows);
  const { columns: all, warnings: numberWarnings } = columnsOf({ ...sheet, rows });
  warnings.push(...numberWarnings);
  const status = all.find(isStatusColumn);
  const outcomes = status?.cells.map((cell): RowOutcome => ({ status: statusOf(cell) ?? 'ok' }));
  const columns = all.filter((column) => column !== status && (column.name !== '' || column.cells.some(isFilled)));
  const named = requestedMetrics(columns, request);
  const annexed = status && outcomes ? afterStatus(all, status, outcomes) : [];
  const spare = columns.filter(
    (column) => !named.includes(column) && (isBookkeeping(column) || annexed.includes(column)),
  );
  const useful = columns.filter((column) => !spare.includes(column));
  const metrics = named.length > 0 ? named : [defaultMetric(useful, request.fileName, warnings)];
  const measured = otherMeasurements(useful, metrics);
  warnings.push(
    ...spare.map((column) =>
      leftOut(column, all, 'it seems to identify or annotate the rows, and not to be a setting'),
    ),
    ...measured.map((column) => leftOut(column, all, 'it looks like another measurement. Model it with --metric')),
  );
  return {
    lines: rows.map(({ line }) => line),
    dimensions: useful.filter((column) => !metrics.includes(column) && !measured.includes(column)),
    metrics,
    outcomes,
    isVerbatim: false,
    warnings,
  };
}

function isStatusColumn({ name, cells }: TextColumn): boolean {
  return name.toLowerCase() === 'status' && cells.every((cell) => !isFilled(cell) || statusOf(cell));
}

function defaultMetric(columns: readonly TextColumn[], fileName: string, warnings: Warning[]): TextColumn {
  const canBeMetric = ({ cells, mark }: TextColumn): boolean =>
    cells.some((cell) => parseQuantity(cell.trim(), mark)) || cells.every((cell) => isMissing(cell.trim()));
  const metric = columns.findLast(canBeMetric);
  if (!metric) throw new InputError(`${fileName} has no column of numbers to be the metric.`);
  if (metric !== columns.at(-1)) {
    const message = `The last column holds no numbers, so ${quote(metric.name)} is the metric. Choose with --metric.`;
    warnings.push({ kind: 'metric-guessed', message });
  }
  const likelier = columns.find(changesOnMostRows);
  if (likelier && new Set(metric.cells).size <= metric.cells.length / 2) {
    const message = `The metric ${quote(metric.name)} repeats like a setting. If ${quote(likelier.name)} was meant, give --metric.`;
    warnings.push({ kind: 'metric-guessed', message });
  }
  return metric;
}

function leftOut(column: TextColumn, all: readonly TextColumn[], reason: string): Warning {
  const name = column.name === '' ? `${all.indexOf(column) + 1}, which has no name` : quote(column.name);
  return { kind: 'column-left-out', message: `Left out column ${name}: ${reason}.` };
}

/** A table's rows, less the totals, averages and notes at its foot. */
function withoutFooter(all: readonly SheetRow[]): { rows: readonly SheetRow[]; warnings: Warning[] } {
  const count = Math.max(1, all.findLastIndex((row) => !isNote(row) && !isSummary(row, all[0])) + 1);
  if (count === all.length) return { rows: all, warnings: [] };
  const message = `Left out a summary or note at the foot: ${describeLines(all.slice(count).map(({ line }) => line))}.`;
  return { rows: all.slice(0, count), warnings: [{ kind: 'rows-left-out', message }] };
}

/** Whether the row holds a sentence and nothing else. */
function isNote({ cells: [first, ...rest] }: SheetRow): boolean {
  return !rest.some(isFilled) && /\p{L}/u.test(first) && first.trim().split(' ', 3).length === 3;
}

/** "sum" or "max" may be a real setting, so they make a summary only where no such word could stand. */
function isSummary(row: SheetRow, first: SheetRow): boolean {
  const column = summaryColumn(row);
  if (column < 0 || first.cells[column] === row.cells[column]) return false;
  if (/total|average/i.test(row.cells[column]) || parseQuantity(first.cells[column].trim(), '.')) return true;
  return row.cells.filter(isFilled).length < first.cells.filter(isFilled).length;
}

const REMARKS = /^(notes?|comments?|remarks?|description|date|datetime|timestamp)$/;
const COUNTERS = /^(|(run|trial|row|experiment)?(id|no|number|index)?|rep|repeat|repetition|unnamed0)$/;
const FEWEST_ROWS_TO_JUDGE = 6;

/** Remarks, dates, and the numbers of rows and runs. As dimensions they would make every repeat a new configuration. */
function isBookkeeping({ name, cells }: TextColumn): boolean {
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
function otherMeasurements(columns: readonly TextColumn[], metrics: readonly TextColumn[]): TextColumn[] {
  const others = columns.filter((column) => !metrics.includes(column));
  const firstMetric = columns.findIndex((column) => metrics.includes(column));
  const varying = others.filter(changesOnMostRows);
  const hasGrid = isGrid(others.filter((column) => !varying.includes(column)));
  const followsMetric = (column: TextColumn): boolean => firstMetric > 0 && columns.indexOf(column) > firstMetric;
  return varying.filter((column) => followsMetric(column) || (hasGrid && hasFractions(column)));
}

/** As in samples.csv, what follows a status is no setting, if the column before it is blank wherever a row failed. */
function afterStatus(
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

function changesOnMostRows({ cells, mark }: TextColumn): boolean {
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
