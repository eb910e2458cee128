import { InputError } from '../../errors';
import { valueIn } from '../../space/dimension';
import { type Failure, type Purpose, SAMPLE_STATUSES, type Sample, type SampleStatus } from '../../study/sample';
import type { Problem } from '../../study/study';
import { suggest } from '../../text/suggest';
import { quote } from '../../text/wording';
import { parseNumber } from '../cells/numbers';
import { cellText } from '../cells/text';
import { columnsOf, type Sheet } from '../csv/sheet';
import { type CsvCell, writeCsv } from '../csv/write';
import { type RowOutcome, requestedMetrics, type TableLayout, type TableRequest } from './layout';

/** What follows the metrics in samples.csv. A table with these columns is known to be Sonde's own. */
const OUTCOME_COLUMNS = ['status', 'round', 'purpose', 'deployed_s', 'timeout_s', 'failure'] as const;

const PURPOSES: readonly Purpose[] = ['include', 'explore', 'verify', 'control', 'pair', 'reuse'];
const TRANSIENT = 'transient: ';

/** The last columns hold every repeat of each metric, separated by spaces. */
function repeatsColumn(metric: string): string {
  return `${metric}_repeats`;
}

/**
 * A row for each sample, in order. An inactive dimension is blank, and so are the metrics unless the status is `ok`.
 */
export function samplesCsv(problem: Pick<Problem, 'space' | 'metrics'>, samples: readonly Sample[]): string {
  const dimensions = problem.space.dimensions.map(({ name }) => name);
  const metrics = problem.metrics.map(({ name }) => name);
  const rowOf = (sample: Sample): CsvCell[] => [
    ...dimensions.map((name) => valueIn(sample.configuration, name)),
    ...metrics.map((name) => valueIn(sample.metrics, name)),
    sample.status,
    sample.round,
    sample.purpose,
    sample.deployedSeconds,
    sample.timeoutSeconds,
    sample.failure && failureCell(sample.failure),
    ...metrics.map((name) => repeatsCell(sample, name)),
  ];
  return writeCsv([...dimensions, ...metrics, ...OUTCOME_COLUMNS, ...metrics.map(repeatsColumn)], samples.map(rowOf));
}

function repeatsCell({ repeats }: Sample, metric: string): CsvCell {
  return (Object.hasOwn(repeats, metric) && repeats[metric].join(' ')) || undefined;
}

function failureCell({ message, isTransient }: Failure): CsvCell {
  return `${isTransient ? TRANSIENT : ''}${message.trim().split('\n', 1)[0]}` || undefined;
}

function parseFailureCell(text: string): Failure | undefined {
  if (text === '') return undefined;
  return text.startsWith(TRANSIENT) ? { message: text.slice(TRANSIENT.length), isTransient: true } : { message: text };
}

/** Sonde's own samples.csv. Undefined for any other sheet. */
export function samplesLayout(sheet: Sheet, request: TableRequest): TableLayout | undefined {
  const names = sheet.header.map((name) => name.toLowerCase());
  const statusAt = names.findLastIndex((_, at) => OUTCOME_COLUMNS.every((name, index) => names[at + index] === name));
  if (statusAt < 2) return undefined;
  const { columns, warnings } = columnsOf(sheet);
  const [status, round, purpose, deployed, timeout, failure, ...rest] = columns.slice(statusAt);
  const withRepeats = columns.slice(0, statusAt).map((column, at) => {
    const kept = rest.find(({ name }) => name.toLowerCase() === repeatsColumn(names[at]));
    return { ...column, repeats: kept?.cells.map((cell) => cellText(cell).match(/\S+/g)?.map(Number) ?? []) };
  });
  const firstKept = withRepeats.findIndex(({ repeats }) => repeats);
  const firstMetric = firstKept < 0 ? statusAt - 1 : firstKept;
  const metrics = withRepeats.slice(firstMetric);
  const outcomes = sheet.rows.map(
    ({ line }, row): RowOutcome => ({
      status: statusIn(status.cells[row], `${request.fileName}:${line}`),
      round: Number(round.cells[row]) || 0,
      purpose: PURPOSES.find((each) => each === purpose.cells[row].trim()) ?? 'explore',
      deployedSeconds: parseNumber(deployed.cells[row].trim(), deployed.mark),
      timeoutSeconds: parseNumber(timeout.cells[row].trim(), timeout.mark),
      failure: parseFailureCell(cellText(failure.cells[row])),
    }),
  );
  const isVerbatim = sheet.delimiter === ',';
  return {
    lines: sheet.rows.map(({ line }) => line),
    settings: columns.slice(0, firstMetric),
    metrics: requestedMetrics(metrics, request) ?? metrics,
    outcomes,
    isVerbatim,
    warnings: [...sheet.warnings, ...(isVerbatim ? [] : warnings)],
  };
}

function statusIn(cell: string, place: string): SampleStatus {
  const status = SAMPLE_STATUSES.find((each) => each === cell.trim().toLowerCase());
  if (status) return status;
  throw new InputError(`${place}: ${quote(cell)} is not a status. ${suggest(cell, SAMPLE_STATUSES)}`);
}
