import { InputError } from '../../errors';
import { LIMITS } from '../../limits';
import type { Warning } from '../../study/warnings';
import { formatNumber } from '../../text/quantities';
import { commonest } from '../cells/grouping';
import { type DecimalMark, isMissing, markShownBy, parseNumber } from '../cells/numbers';
import { cellText } from '../cells/text';
import { parseQuantity, parseUnit, splitUnit } from '../cells/units';
import { detectDelimiter, eachRow, firstRows, isFilled, type SheetRow, withLineFeeds } from './rows';

/** Delimited text, less whatever stands around its header and data. */
export interface Sheet {
  readonly delimiter: string;
  /** A name for each column; blank where the file gives none, and so everywhere when it has no header. */
  readonly header: readonly string[];
  /** Each has a cell for every column, not yet trimmed. */
  readonly rows: readonly SheetRow[];
}

/** A sheet too long to hold: `rows` has only its first ones. */
export interface SheetStream extends Sheet {
  eachRow(visit: (row: SheetRow) => void): void;
}

export interface TextColumn {
  readonly name: string;
  /** One for each row, as in the file. */
  readonly cells: readonly string[];
  readonly mark: DecimalMark;
}

const SAMPLED_ROWS = 1000;
const SAMPLED_CHARACTERS = 4_000_000;
const SUMMARY = /^((grand |sub)?totals?|sum|average|avg|mean|median|min(imum)?|max(imum)?|st(d|dev)|summe|gesamt):?$/i;

export function readSheet(text: string, fileName: string): Sheet {
  const { delimiter, header, eachRow } = openSheet(text, fileName, LIMITS.tableRows);
  const rows: SheetRow[] = [];
  eachRow((row) => rows.push(row));
  return { delimiter, header, rows };
}

export function openSheet(fileText: string, fileName: string, mostRows: number): SheetStream {
  const text = withLineFeeds(fileText);
  const delimiter = detectDelimiter(text);
  const sample = sampleRows(text, delimiter);
  if (sample.length === 0) throw new InputError(`${fileName} is empty.`);
  const width = sample.reduce((most, { cells }) => Math.max(most, cells.length), 0);
  if (width > LIMITS.columns) {
    throw new InputError(`${fileName} has ${width} columns, and the limit is ${LIMITS.columns}. Export fewer.`);
  }
  const { header, firstLine } = splitHead(sample);
  const isBody = (row: SheetRow): boolean => row.line >= firstLine && !isDecoration(row) && !repeats(header, row);
  const fit = (row: SheetRow): SheetRow => fitted(row, header.length, fileName);
  return {
    delimiter,
    header,
    rows: sample.filter(isBody).map(fit),
    eachRow: (visit) => {
      let count = 0;
      eachRow(text, delimiter, (row) => {
        if (!isBody(row)) return true;
        visit(fit(row));
        return ++count <= mostRows;
      });
      if (count > mostRows)
        throw new InputError(`${fileName} has more than ${formatNumber(mostRows)} rows, which is the limit.`);
    },
  };
}

export function columnsOf({ header, rows, delimiter }: Sheet): { columns: TextColumn[]; warnings: Warning[] } {
  const cells = header.map((_, index) => rows.map((row) => row.cells[index]));
  const { marks, warnings } = findDecimalMarks(cells, delimiter);
  return { columns: header.map((name, index) => ({ name, cells: cells[index], mark: marks[index] })), warnings };
}

/** The column in which the row says "Total", "Average" or the like before anything else; -1 when it does not. */
export function summaryColumn({ cells }: SheetRow): number {
  const first = cells.findIndex(isFilled);
  return first >= 0 && SUMMARY.test(cells[first].trim()) ? first : -1;
}

function sampleRows(text: string, delimiter: string): SheetRow[] {
  const rows = firstRows(text.slice(0, SAMPLED_CHARACTERS), delimiter, SAMPLED_ROWS);
  const isCut = text.length > SAMPLED_CHARACTERS && rows.length > 1;
  return (isCut ? rows.slice(0, -1) : rows).filter((row) => !isDecoration(row));
}

function splitHead(sample: readonly SheetRow[]): { header: string[]; firstLine: number } {
  const at = findHeader(sample);
  if (at < 0) {
    const width = Math.max(...sample.map(({ cells }) => cells.length));
    return { header: new Array<string>(width).fill(''), firstLine: 1 };
  }
  const hasUnits = at + 1 < sample.length && isUnitsRow(sample[at + 1], sample[at + 2]);
  return { header: sample[at].cells.map(columnName), firstLine: sample[hasUnits ? at + 1 : at].line + 1 };
}

function columnName(cell: string): string {
  return cellText(cell.replace(/^\ufeff|^#\s+/, ''));
}

/** A comment, Excel's `sep=` line, or the fence or rule of a table copied from Markdown. */
function isDecoration({ cells }: SheetRow): boolean {
  if (/^(#|```|sep=)/.test(cells[0]) && !cells.slice(1).some(isFilled)) return true;
  return cells.every((cell) => /^\s*(:?-{3,}:?\s*)?$/.test(cell));
}

/** A header is repeated where files were joined, or where a tool prints it on every screen. */
function repeats(header: readonly string[], { cells }: SheetRow): boolean {
  return header.every((name, index) => name === columnName(cells[index] ?? ''));
}

function fitted(row: SheetRow, width: number, fileName: string): SheetRow {
  const { line, cells } = row;
  if (row.isMalformed) {
    throw new InputError(`${fileName}:${line}: a quoted cell is not closed. Inside quotes, write a quote twice.`);
  }
  if (cells.length === width) return row;
  if (cells.slice(width).some(isFilled)) {
    throw new InputError(
      `${fileName}:${line}: this row has ${cells.length} cells, and the header has ${width}. ` +
        'Put quotes around a cell that holds the separator, such as a number with a comma.',
    );
  }
  return { line, cells: Array.from({ length: width }, (_, index) => cells[index] ?? '') };
}

const SEARCHED_ROWS = 100;
const DATE_OR_TIME = /\d:\d\d|\d[-/.]\d\d?[-/.]\d/;

/**
 * Which of a file's first rows names the columns: the fullest row of words above the data. Titles, export details
 * and group names are all less full. -1 when the file starts with its data.
 */
function findHeader(firstRows: readonly SheetRow[]): number {
  const rows = firstRows.slice(0, SEARCHED_ROWS);
  const fills = rows.map(({ cells }) => cells.filter(isFilled).length);
  const usualFill = commonest(fills.toReversed()) ?? 0;
  const firstData = rows.findIndex((row, index) => fills[index] >= usualFill && isData(row, rows[index + 1]));
  const above = firstData < 0 ? rows : rows.slice(0, firstData);
  const scores = above.map((row, index) => (row.cells.some(isValue) ? 0 : fills[index]));
  const best = Math.max(0, ...scores);
  // A title that is just as full is told by the empty line below it.
  const first = scores.indexOf(best);
  const isTitle = firstData >= 0 && scores[first + 1] === best && rows[first + 1].line > rows[first].line + 1;
  if (best > usualFill / 2) return isTitle && !isUnitsRow(rows[first + 1], rows[first + 2]) ? first + 1 : first;
  return firstData >= 0 && hasWordAboveValue(rows[firstData], rows[firstData + 1]) ? firstData : -1;
}

/** A row such as "s, %, MB" or "(s), [MB]" under the header. */
function isUnitsRow({ cells }: SheetRow, next: SheetRow | undefined): boolean {
  const isUnit = (cell: string): boolean => /^[([].*[)\]]$/.test(cell) || parseUnit(cell) !== undefined;
  const aboveValues = cells.filter((cell, index) => !isMissing(cell.trim()) && isValue(next?.cells[index] ?? ''));
  const units = aboveValues.filter((cell) => isUnit(cell.trim()));
  return !cells.some(isValue) && units.length > 0 && units.length >= aboveValues.length / 2;
}

/** "Exported, 2024-01-31" is as full as the rows of a narrow table, but a row of names follows it. */
function isData(row: SheetRow, next: SheetRow | undefined): boolean {
  const isDetail = next !== undefined && !isValue(row.cells[0]) && /:$/.test(row.cells[0].trim());
  const precedesNames = next !== undefined && !isValue(row.cells[0]) && next.cells.every(isWordOrBlank);
  return row.cells.some(isValue) && !isDetail && !(precedesNames && next.cells.filter(isFilled).length > 1);
}

function hasWordAboveValue(row: SheetRow, next: SheetRow | undefined): boolean {
  return row.cells.some((cell, index) => isWord(cell) && isValue(next?.cells[index] ?? ''));
}

function isValue(cell: string): boolean {
  return DATE_OR_TIME.test(cell) ? !/[a-z]{5}/i.test(cell) : parseQuantity(cell.trim(), '.') !== undefined;
}

function isWord(cell: string): boolean {
  return !isMissing(cell.trim()) && !isValue(cell);
}

function isWordOrBlank(cell: string): boolean {
  return !isFilled(cell) || isWord(cell);
}

interface Evidence {
  readonly mark?: DecimalMark;
  /** A cell such as 1,234, whose value depends on the mark. */
  readonly ambiguous?: string;
}

/**
 * Each column's decimal mark: the one that its cells show, or else the one that the other columns show.
 * Where nothing shows it and it matters, the delimiter decides, and a warning says how.
 */
function findDecimalMarks(
  columns: readonly (readonly string[])[],
  delimiter: string,
): { marks: DecimalMark[]; warnings: Warning[] } {
  const evidence = columns.map(evidenceOf);
  const shown = new Set(evidence.flatMap(({ mark }) => mark ?? []));
  const ambiguous = evidence.find((column) => !column.mark && column.ambiguous)?.ambiguous;
  const guess = delimiter !== ',' && ambiguous?.includes(',') ? ',' : '.';
  const usual = shown.size === 1 ? [...shown][0] : guess;
  const marks = evidence.map(({ mark }) => mark ?? usual);
  if (ambiguous === undefined || shown.size === 1 || (ambiguous.includes('.') && delimiter !== ';')) {
    return { marks, warnings: [] };
  }
  const message =
    `"${ambiguous}" was read as ${parseNumber(ambiguous, usual)}, but nothing in the file shows which mark is the ` +
    'decimal one. If that is wrong, save the file with decimal points and without thousands separators.';
  return { marks, warnings: [{ kind: 'ambiguous-number', message }] };
}

function evidenceOf(cells: readonly string[]): Evidence {
  const votes = { '.': 0, ',': 0 };
  let ambiguous: string | undefined;
  for (const cell of cells) {
    if (!/[.,]/.test(cell)) continue;
    const { digits } = splitUnit(cell.trim());
    const shown = markShownBy(digits);
    if (shown === 'either') ambiguous ??= digits;
    else if (shown) votes[shown]++;
  }
  if (votes['.'] === votes[',']) return { ambiguous };
  return { mark: votes['.'] > votes[','] ? '.' : ',' };
}
