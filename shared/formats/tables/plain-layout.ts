import { InputError } from '../../contracts/input-error';
import type { Warning } from '../../contracts/warning';
import { isMissing } from '../cells/numbers';
import { parseQuantity } from '../cells/units';
import { isFilled, type Row } from '../csv/rows';
import { type Sheet, summaryColumn } from '../csv/sheet';
import { describeLines, quote } from '../wording';
import { columnsOf, type Layout, type Outcome, requestedMetrics, type TableRequest, type TextColumn } from './layout';
import { statusOf } from './samples-layout';
import { isBookkeeping, otherMeasurements } from './spare-columns';

/** Any table: the metrics are the columns asked for, or else the last, and the others are dimensions. */
export function plainLayout(sheet: Sheet, request: TableRequest): Layout {
  const rows = withoutFooter(sheet.rows);
  const { columns: all, warnings } = columnsOf({ ...sheet, rows });
  const footer = sheet.rows.slice(rows.length).map(({ line }) => line);
  if (footer.length > 0) {
    warnings.push({
      kind: 'rows-left-out',
      message: `Left out a summary or note at the foot: ${describeLines(footer)}.`,
    });
  }
  const status = all.find(isStatusColumn);
  const columns = all.filter((column) => column !== status && (column.name !== '' || column.cells.some(isFilled)));
  const named = requestedMetrics(columns, request);
  const spare = columns.filter((column) => !named.includes(column) && isBookkeeping(column));
  const useful = columns.filter((column) => !spare.includes(column));
  const metrics = named.length > 0 ? named : [defaultMetric(useful, request.fileName, warnings)];
  const measured = otherMeasurements(useful, metrics);
  warnings.push(
    ...spare.map((column) => leftOut(column, all, 'it is empty, or only numbers, dates or annotates the rows')),
    ...measured.map((column) => leftOut(column, all, 'it looks like another measurement. Model it with --metric')),
  );
  return {
    lines: rows.map(({ line }) => line),
    dimensions: useful.filter((column) => !metrics.includes(column) && !measured.includes(column)),
    metrics,
    outcomes: status?.cells.map((cell): Outcome => ({ status: statusOf(cell) ?? 'ok' })),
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
  return metric;
}

function leftOut(column: TextColumn, all: readonly TextColumn[], reason: string): Warning {
  const name = column.name === '' ? `${all.indexOf(column) + 1}, which has no name` : quote(column.name);
  return { kind: 'column-left-out', message: `Left out column ${name}: ${reason}.` };
}

/** "sum" may be a real setting, so a row is a summary only if it stands where no such word could. */
function withoutFooter(rows: readonly Row[]): readonly Row[] {
  const isFooter = (row: Row): boolean => {
    const filled = row.cells.filter(isFilled);
    const [above] = rows;
    const column = summaryColumn(row);
    if (column < 0) return filled.length === 1 && isSentence(row.cells[0]);
    if (above.cells[column] === row.cells[column]) return false;
    const isAmongNumbers = parseQuantity(above.cells[column].trim(), '.') !== undefined;
    return isAmongNumbers || filled.length < above.cells.filter(isFilled).length;
  };
  return rows.slice(0, Math.max(1, rows.findLastIndex((row) => !isFooter(row)) + 1));
}

function isSentence(cell: string): boolean {
  return /\p{L}/u.test(cell) && cell.trim().split(' ', 3).length === 3;
}
