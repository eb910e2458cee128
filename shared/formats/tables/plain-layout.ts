import { InputError } from '../../errors';
import type { Warning } from '../../study/warnings';
import { describeLines, quote } from '../../text/wording';
import { isMissing } from '../cells/numbers';
import { parseQuantity } from '../cells/units';
import { isFilled, type SheetRow } from '../csv/rows';
import type { Sheet } from '../csv/sheet';
import { summaryColumn } from '../csv/sheet';
import {
  columnsOf,
  type RowOutcome,
  requestedMetrics,
  type TableLayout,
  type TableRequest,
  type TextColumn,
} from './layout';
import { statusOf } from './samples-csv';
import { afterStatus, changesOnMostRows, isBookkeeping, otherMeasurements } from './spare-columns';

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
