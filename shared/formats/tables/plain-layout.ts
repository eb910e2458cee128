import { InputError } from '../../errors';
import type { Warning } from '../../study/warnings';
import { isMissing } from '../cells/numbers';
import { parseQuantity } from '../cells/units';
import { isFilled } from '../csv/rows';
import type { Sheet } from '../csv/sheet';
import { quote } from '../wording';
import { withoutFooter } from './footer';
import { columnsOf, type Layout, type Outcome, requestedMetrics, type TableRequest, type TextColumn } from './layout';
import { statusOf } from './samples-layout';
import { afterStatus, changesOnMostRows, isBookkeeping, otherMeasurements } from './spare-columns';

/** Any table: the metrics are the columns asked for, or else the last, and the others are dimensions. */
export function plainLayout(sheet: Sheet, request: TableRequest): Layout {
  const { rows, warnings } = withoutFooter(sheet.rows);
  const { columns: all, warnings: numberWarnings } = columnsOf({ ...sheet, rows });
  warnings.push(...numberWarnings);
  const status = all.find(isStatusColumn);
  const outcomes = status?.cells.map((cell): Outcome => ({ status: statusOf(cell) ?? 'ok' }));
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
