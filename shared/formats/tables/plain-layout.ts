import { InputError } from '../../errors';
import { WALL_TIME } from '../../study/cutoff';
import type { SampleStatus } from '../../study/sample';
import { listed, quote } from '../../text/wording';
import { matching, without } from '../cells/names';
import { parseNumber, parseQuantity } from '../cells/numbers';
import { looseName } from '../cells/text';
import { isFilled, rowsLeftOut, type SheetRow } from '../csv/rows';
import { columnsOf, type Sheet, summaryColumn, type TextColumn } from '../csv/sheet';
import type { RowOutcome, TableLayout, TableRequest } from './layout';
import { guessRoles } from './roles';

const STATUS_WORDS: readonly (readonly [RegExp, SampleStatus | 'unfinished'])[] = [
  [/^(0*|ok|complete|completed|success|succeeded|passed|finished|done)$/, 'ok'],
  [/^(pruned|running|waiting|pending|abandoned|earlystopped|cancell?ed|skipped)$/, 'unfinished'],
  [/^infeasible$/, 'infeasible'],
  [/^timeout$/, 'timeout'],
  [/^cutoff$/, 'cutoff'],
];

/** Any table. Its rows are chosen here, and its columns in roles.ts. */
export function plainLayout(sheet: Sheet, request: TableRequest): TableLayout {
  const warnings = [...sheet.warnings];
  const keep = (rows: readonly SheetRow[], why: string, test: (row: SheetRow, at: number) => boolean): SheetRow[] => {
    const lines = rows.filter((row, at) => !test(row, at)).map(({ line }) => line);
    warnings.push(...rowsLeftOut(lines, why));
    return rows.filter(test);
  };
  const last = sheet.rows.findLastIndex((row, at) => at === 0 || (!isNote(row) && !isSummary(row, sheet.rows[0])));
  const body = keep(sheet.rows, 'of summary or notes at the foot', (_, at) => at <= last);
  const headings = sheet.header.map((name, at) => ({ name, at }));
  const free = without(headings, [...request.dimensions, ...request.ignore]);
  const statusAt = free.find(({ name, at }) => holdsStatuses(looseName(name), body, at))?.at ?? -1;
  const isFinished = ({ cells }: SheetRow): boolean => statusOf(cells[statusAt]) !== 'unfinished';
  const table = widened({ ...sheet, rows: keep(body, 'of pruned or unfinished runs', isFinished) }, free, request);
  const { columns, warnings: aboutNumbers } = columnsOf(table);
  const times = columns.find(({ name }) => name === WALL_TIME);
  const outcomeOf = ({ cells }: SheetRow, row: number): RowOutcome => {
    const status = statusOf(cells[statusAt]) as SampleStatus;
    // The time of a run that was cut off is how long it had run by then.
    return status === 'cutoff' && times
      ? { status, timeoutSeconds: parseNumber(times.cells[row].trim(), times.mark) }
      : { status };
  };
  const outcomes = statusAt < 0 ? undefined : table.rows.map(outcomeOf);
  const annex = followsMetric(table.rows, statusAt) ? columns.slice(statusAt + 1) : [];
  const isUsed = ({ name, cells, index }: TextColumn): boolean =>
    index !== statusAt && (name !== '' || cells.some(isFilled));
  const roles = guessRoles(columns.filter(isUsed), annex, request, warnings);
  const lines = table.rows.map(({ line }) => line);
  return { ...roles, lines, outcomes, isVerbatim: false, warnings: [...warnings, ...aboutNumbers] };
}

/** Any other word, such as OOM, is a failure. */
function statusOf(cell = ''): SampleStatus | 'unfinished' {
  if (cell === '') return 'ok';
  return STATUS_WORDS.find(([words]) => words.test(looseName(cell)))?.[1] ?? 'failed';
}

/** A column called "state" may as well hold a setting, such as warm and cold. */
function holdsStatuses(name: string, rows: readonly SheetRow[], at: number): boolean {
  if (!/^(trial|run)?(status|state|outcome)$/.test(name)) return /^(exit|return)(code|status)$/.test(name);
  const cells = rows.map((row) => row.cells[at]).filter(isFilled);
  return cells.some((cell) => /^\s*fail/i.test(cell) || (/\p{L}/u.test(cell) && statusOf(cell) !== 'failed'));
}

/** As in samples.csv, what follows a status is no setting, if the column before it is blank wherever a row failed. */
function followsMetric(rows: readonly SheetRow[], statusAt: number): boolean {
  const failed = rows.filter(({ cells }) => statusOf(cells[statusAt]) !== 'ok');
  return statusAt >= 2 && failed.length > 0 && !failed.some(({ cells }) => isFilled(cells[statusAt - 1]));
}

/** In a long table, a column "metric" says what each "value" is. Only the rows of one metric belong together. */
function widened(sheet: Sheet, free: readonly { name: string; at: number }[], request: TableRequest): Sheet {
  const key = free.find(({ name }) => /^(metric|measure|measurement|variable)(name)?$/.test(looseName(name)));
  const [value] = matching(free, 'value');
  if (!key || !value) return sheet;
  const names = [...new Set(sheet.rows.map(({ cells }) => cells[key.at].trim()))].map((name) => ({ name }));
  const asked = request.metrics.flatMap((pattern) => matching(names, pattern));
  if (names.length === 1 && asked.length === 0) return sheet;
  if (asked.length !== 1) {
    const found = listed(names.map(({ name }) => quote(name)));
    throw new InputError(`${request.fileName} has several metrics in one column: ${found}. Choose one with --metric.`);
  }
  const rows = sheet.rows.filter(({ cells }) => cells[key.at].trim() === asked[0].name);
  return { ...sheet, header: sheet.header.with(value.at, asked[0].name), rows };
}

/** Whether the row holds a sentence and nothing else. */
function isNote({ cells: [first, ...rest] }: SheetRow): boolean {
  return !rest.some(isFilled) && /\p{L}/u.test(first) && first.trim().split(' ', 3).length === 3;
}

/** "sum" or "max" may be a real setting, so they make a summary only where no such word could stand. */
function isSummary(row: SheetRow, first: SheetRow): boolean {
  const column = summaryColumn(row);
  if (column < 0 || first.cells[column] === row.cells[column]) return false;
  if (/total|average/i.test(row.cells[column]) || parseQuantity(first.cells[column], '.')) return true;
  return row.cells.filter(isFilled).length < first.cells.filter(isFilled).length;
}
