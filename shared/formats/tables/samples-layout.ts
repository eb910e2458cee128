import { InputError } from '../../errors';
import { SAMPLE_STATUSES, type SampleStatus } from '../../study/sample';
import { suggest } from '../../text/suggest';
import { parseNumber, parsePlainNumber } from '../cells/numbers';
import type { Sheet } from '../csv/sheet';
import { cellText } from '../literal-text';
import { OUTCOME_COLUMNS, repeatsColumn } from '../samples-csv';
import { quote } from '../wording';
import { columnsOf, type Layout, type Outcome, requestedMetrics, type TableRequest, type TextColumn } from './layout';

/** Sonde's own samples.csv. Undefined for any other sheet. */
export function samplesLayout(sheet: Sheet, request: TableRequest): Layout | undefined {
  const names = sheet.header.map((name) => name.toLowerCase());
  const statusAt = names.findLastIndex((_, at) => OUTCOME_COLUMNS.every((name, index) => names[at + index] === name));
  if (statusAt < 2) return undefined;
  const { columns, warnings } = columnsOf(sheet);
  const [status, , , deployed, timeout, failure, ...rest] = columns.slice(statusAt);
  const withRepeats = columns.slice(0, statusAt).map((column, at) => {
    const kept = rest.find(({ name }) => name.toLowerCase() === repeatsColumn(names[at]));
    return { ...column, repeats: kept?.cells.map(parseRepeats) };
  });
  const firstKept = withRepeats.findIndex(({ repeats }) => repeats);
  const firstMetric = firstKept < 0 ? statusAt - 1 : firstKept;
  const metrics = withRepeats.slice(firstMetric);
  const outcomes = sheet.rows.map(
    ({ line }, row): Outcome => ({
      status: statusOf(status.cells[row]) ?? refuseStatus(status.cells[row], `${request.fileName}:${line}`),
      deployedSeconds: numberAt(deployed, row),
      timeoutSeconds: numberAt(timeout, row),
      failure: cellText(failure.cells[row]) || undefined,
    }),
  );
  const isVerbatim = sheet.delimiter === ',';
  return {
    lines: sheet.rows.map(({ line }) => line),
    dimensions: columns.slice(0, firstMetric),
    metrics: request.metrics.length > 0 ? requestedMetrics(metrics, request) : metrics,
    outcomes,
    isVerbatim,
    warnings: isVerbatim ? [] : warnings,
  };
}

export function statusOf(cell: string): SampleStatus | undefined {
  return SAMPLE_STATUSES.find((status) => status === cell.trim().toLowerCase());
}

function refuseStatus(cell: string, place: string): never {
  throw new InputError(`${place}: ${quote(cell)} is not a status. ${suggest(cell, SAMPLE_STATUSES)}`);
}

function numberAt({ cells, mark }: TextColumn, row: number): number | undefined {
  return parseNumber(cells[row].trim(), mark);
}

function parseRepeats(cell: string): number[] {
  return cellText(cell)
    .split(' ')
    .flatMap((word) => parsePlainNumber(word) ?? []);
}
