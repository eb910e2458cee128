import { InputError } from '../../errors';
import { LIMITS } from '../../limits';
import type { Warning } from '../../study/warnings';
import { formatNumber } from '../../text/quantities';
import { parseUnit, splitUnit } from '../../text/units';
import { commonest } from '../cells/grouping';
import type { Named } from '../cells/names';
import { type DecimalMark, isMissing, markShownBy, parseNumber, parseQuantity } from '../cells/numbers';
import { cellText } from '../cells/text';
import { isJsonLines, readJsonLines } from './json-lines';
import {
  detectDelimiter,
  eachRow,
  firstRows,
  isFilled,
  rowsLeftOut,
  type SheetRow,
  SPACES,
  withLineFeeds,
} from './rows';
import { refuseUnreadFormat } from './unread';

/** Delimited text, less whatever stands around its header and data. */
export interface Sheet {
  readonly delimiter: string;
  /** A name for each column; blank where the file gives none, and so everywhere when it has no header. */
  readonly header: readonly string[];
  /** The row of units below the header, if there is one. */
  readonly units?: readonly string[];
  /** Each has a cell for every column, not yet trimmed. */
  readonly rows: readonly SheetRow[];
  /** Which rows were left out. */
  readonly warnings: readonly Warning[];
}

/** A sheet too long to hold: `rows` has only its first ones, and `eachRow` gives the warnings. */
export interface SheetStream extends Omit<Sheet, 'warnings'> {
  eachRow(visit: (row: SheetRow) => void): Warning[];
}

export interface TextColumn extends Named {
  readonly index: number;
  /** One for each row, as in the file. */
  readonly cells: readonly string[];
  readonly mark: DecimalMark;
  /** For each row, the unit of a cell that has none of its own. */
  readonly units?: readonly string[];
  /** Its name marks it as a setting, as `params.n` does. The alias is the rest of the name. */
  readonly isMarked?: boolean;
}

const SAMPLED_ROWS = 1000;
const SAMPLED_CHARACTERS = 4_000_000;
const SUMMARY = /^((grand |sub)?totals?|sum|average|avg|mean|median|min(imum)?|max(imum)?|st(d|dev)|summe|gesamt):?$/i;

export function readSheet(text: string, fileName: string): Sheet {
  const { eachRow, ...sheet } = openSheet(text, fileName, LIMITS.tableRows);
  const rows: SheetRow[] = [];
  return { ...sheet, warnings: eachRow((row) => rows.push(row)), rows };
}

export function openSheet(fileText: string, fileName: string, mostRows: number): SheetStream {
  const text = withLineFeeds(fileText);
  refuseUnreadFormat(text, fileName);
  const records = isJsonLines(text) ? readJsonLines(text, fileName) : undefined;
  const delimiter = records ? ',' : detectDelimiter(text);
  const sample = records?.rows.slice(0, SAMPLED_ROWS) ?? sampleRows(text, delimiter, fileName);
  const { header, units, firstLine, above } = records ? { ...NO_HEAD, ...records } : splitHead(sample, delimiter);
  const isBody = (row: SheetRow): boolean =>
    !!records || (row.line >= firstLine && !isDecoration(row) && !repeats(header, row));
  // Between spaces, nothing shows which cell of a short row is the blank one.
  const isShort = ({ cells }: SheetRow): boolean => delimiter === SPACES && cells.length < header.length;
  const fit = (row: SheetRow): SheetRow => fitted(row, header.length, fileName);
  const body = sample.filter(isBody);
  if (body.filter(isShort).length > 1 + body.length / 10) {
    const fault = 'this row and many others have fewer cells than the header, so the file is not one table';
    throw new InputError(`${fileName}:${body.find(isShort)?.line}: ${fault}. Export it as CSV.`);
  }
  return {
    delimiter,
    header,
    units,
    rows: body.filter((row) => !isShort(row)).map(fit),
    eachRow: (visit) => {
      const short: number[] = [];
      let count = 0;
      const take = (row: SheetRow): void => {
        if (!isBody(row)) return;
        if (++count > mostRows)
          throw new InputError(`${fileName} has more than ${formatNumber(mostRows)} rows, which is the limit.`);
        if (isShort(row)) short.push(row.line);
        else visit(fit(row));
      };
      if (records) records.rows.forEach(take);
      else eachRow(text, delimiter, take);
      return [...rowsLeftOut(above, 'above the header'), ...rowsLeftOut(short, 'with too few cells')];
    },
  };
}

export function columnsOf(sheet: Omit<Sheet, 'warnings'>): { columns: TextColumn[]; warnings: Warning[] } {
  const cells = sheet.header.map((_, index) => sheet.rows.map((row) => row.cells[index]));
  const { marks, warnings } = findDecimalMarks(cells, sheet.delimiter);
  const columns = sheet.header.map((name, index): TextColumn => {
    const [, alias, bracketed] = /^(.+?) ?[([]([^()[\]]+)[)\]]$/.exec(name.slice(0, 200)) ?? [];
    const unit = parseUnit((sheet.units?.[index] ?? bracketed ?? '').replace(/[()[\]]/g, '').trim());
    const column = { name, index, cells: cells[index], mark: marks[index] };
    return unit && unit.family !== 'count' ? { ...column, alias, units: cells[index].map(() => unit.symbol) } : column;
  });
  return { columns, warnings };
}

/** The column in which the row says "Total", "Average" or the like before anything else; -1 when it does not. */
export function summaryColumn({ cells }: SheetRow): number {
  const first = cells.findIndex(isFilled);
  return first >= 0 && SUMMARY.test(cells[first].trim()) ? first : -1;
}

function sampleRows(text: string, delimiter: string, fileName: string): SheetRow[] {
  const rows = firstRows(text.slice(0, SAMPLED_CHARACTERS), delimiter, SAMPLED_ROWS);
  const isCut = text.length > SAMPLED_CHARACTERS && rows.length > 1;
  const sample = (isCut ? rows.slice(0, -1) : rows).filter((row) => !isDecoration(row));
  if (sample.length === 0) throw new InputError(`${fileName} is empty.`);
  if (widthOf(sample) <= LIMITS.columns) return sample;
  throw new InputError(`${fileName} has ${widthOf(sample)} columns, and the limit is ${LIMITS.columns}. Export fewer.`);
}

function widthOf(rows: readonly SheetRow[]): number {
  return Math.max(...rows.map(({ cells }) => cells.length));
}

type Head = Pick<Sheet, 'header' | 'units'> & { readonly firstLine: number; readonly above: readonly number[] };

const NO_HEAD: Head = { header: [], firstLine: 1, above: [] };

function splitHead(sample: readonly SheetRow[], delimiter: string): Head {
  const at = findHeader(sample);
  if (at < 0) return { ...NO_HEAD, header: new Array<string>(widthOf(sample)).fill('') };
  const names = sample[at].cells.map(columnName);
  const body = sample.slice(at + 1);
  const units = body.length > 0 && isUnitsRow(body[0], body[1]) ? body[0] : undefined;
  // R and pandas print a name before each row, and nothing above the names. A decimal comma also adds a cell.
  const hasRowNames =
    delimiter !== ',' &&
    new Set(body.map(({ cells }) => cells[0])).size === (body.length || -1) &&
    body.every(({ cells }) => cells.length === names.length + 1 && isFilled(cells.at(-1))) &&
    !body[0].cells.some((cell) => parseUnit(cell));
  return {
    header: hasRowNames ? ['', ...names] : names,
    units: units?.cells,
    firstLine: (units ?? sample[at]).line + 1,
    above: sample.slice(0, at).map(({ line }) => line),
  };
}

function columnName(cell: string): string {
  return cellText(cell.replace(/^\ufeff|^#\s+/, ''));
}

/** A comment, Excel's `sep=` line, or the fence or rule of a table that was drawn in text. */
function isDecoration({ cells }: SheetRow): boolean {
  if (/^(#|```|sep=)/.test(cells[0]) && !cells.slice(1).some(isFilled)) return true;
  return cells.every((cell) => /^\s*([:+]?-{3}[-+]*:?\s*)?$/.test(cell));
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
    const fix = 'Put quotes around a cell that holds the separator, such as a number with a comma.';
    throw new InputError(
      `${fileName}:${line}: this row has ${cells.length} cells, and the header has ${width}. ${fix}`,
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
  // Some names may be numbers, but then another is a word above a number.
  const below = rows[firstData + 1]?.cells ?? [];
  return rows[firstData]?.cells.some((cell, index) => isWord(cell) && isValue(below[index] ?? '')) ? firstData : -1;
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
  const precedesNames = next !== undefined && !isValue(row.cells[0]) && next.cells.filter(isFilled).every(isWord);
  return row.cells.some(isValue) && !isDetail && !(precedesNames && next.cells.filter(isFilled).length > 1);
}

function isValue(cell: string): boolean {
  return DATE_OR_TIME.test(cell) ? !/[a-z]{5}/i.test(cell) : parseQuantity(cell, '.') !== undefined;
}

function isWord(cell: string): boolean {
  return !isMissing(cell.trim()) && !isValue(cell);
}

/**
 * Each column's decimal mark: the one that its cells show, or else the one that the other columns show.
 * Where nothing shows it and it matters, the delimiter decides, and a warning says how.
 */
function findDecimalMarks(columns: string[][], delimiter: string): { marks: DecimalMark[]; warnings: Warning[] } {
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

/** The mark that most cells show, or else a cell such as 1,234, whose value depends on the mark. */
function evidenceOf(cells: readonly string[]): { mark?: DecimalMark; ambiguous?: string } {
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
