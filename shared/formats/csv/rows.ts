import Papa from 'papaparse';
import type { Warning } from '../../study/warnings';
import { counted } from '../../text/quantities';
import { describeLines } from '../../text/wording';
import { commonest } from '../cells/grouping';
import { parsePlainNumber } from '../cells/numbers';

export interface SheetRow {
  /** Where it starts in the file, from 1. */
  readonly line: number;
  readonly cells: readonly string[];
  /** A quoted cell is not closed where it should be, so the cells cannot be trusted. */
  readonly isMalformed?: boolean;
}

/** The delimiter of columns that are aligned with runs of spaces. */
export const SPACES = ' ';

/**
 * A file whose first line ends in LF keeps the carriage returns in its quoted cells, so Sonde's own read back
 * exactly.
 */
export function withLineFeeds(text: string): string {
  return /[\r\n]/.exec(text)?.[0] === '\r' ? text.replace(/\r{1,2}\n|\r/g, '\n') : text;
}

/** Visits every row that has anything in it, in order, until `visit` returns false. Rows are never kept. */
export function eachRow(text: string, delimiter: string, visit: (row: SheetRow) => unknown): void {
  if (delimiter === SPACES) {
    eachLine(text, (content, line) => {
      const cells = content.match(/"[^"]*"(?!\S)|\S+/g)?.map((cell) => cell.replace(/^"(.*)"$/, '$1'));
      return !cells || visit({ line, cells });
    });
    return;
  }
  let nextLine = 1;
  Papa.parse<string[]>(withoutSpacesBeforeQuotes(text, delimiter), {
    delimiter,
    newline: '\n',
    // The fast mode would hold every line at once.
    fastMode: false,
    step: ({ data: cells, errors }, parser) => {
      const line = nextLine++;
      for (const cell of cells) if (cell.includes('\n')) nextLine += cell.split('\n').length - 1;
      if (cells.some(isFilled) && visit({ line, cells, isMalformed: errors.length > 0 }) === false) parser.abort();
    },
  });
}

/** Visits each line, numbered from 1, until `visit` returns false. */
export function eachLine(text: string, visit: (content: string, line: number) => unknown): void {
  for (let start = 0, line = 1; start < text.length; line++) {
    const found = text.indexOf('\n', start);
    const end = found < 0 ? text.length : found;
    if (visit(text.slice(start, end), line) === false) return;
    start = end + 1;
  }
}

export function isFilled(cell: string | undefined): boolean {
  return cell !== undefined && cell.trim() !== '';
}

/** Papa Parse takes a quote as one only at the very start of a cell, and people write `a, "b, c"`. */
function withoutSpacesBeforeQuotes(text: string, delimiter: string): string {
  if (!text.includes(' "')) return text;
  return text.replace(new RegExp(`("[^"]*")|(?<=^|[${delimiter}]) +(?=")`, 'gm'), '$1');
}

/** In order of preference: a comma also turns up in numbers and names, and a tab hardly does. */
const DELIMITERS = ['\t', ';', '|', ','];
const ONE_COLUMN_OF_DECIMAL_COMMAS = /^[^,\n\d][^,\n]*(\n-?\d+(,\d+)?)+,?\n*$/;
const SNIFFED_ROWS = 100;
const SNIFFED_CHARACTERS = 1_000_000;

/** The delimiter that splits the most of the first rows into the same number of cells. */
export function detectDelimiter(text: string): string {
  const head = text.slice(0, SNIFFED_CHARACTERS);
  if (ONE_COLUMN_OF_DECIMAL_COMMAS.test(head.slice(0, 1000))) return ';';
  const scores = DELIMITERS.map((delimiter) => agreement(firstRows(head, delimiter, SNIFFED_ROWS)));
  const best = Math.max(...scores);
  if (best > 0.5) return DELIMITERS[scores.indexOf(best)];
  const spaced = firstRows(head, SPACES, SNIFFED_ROWS);
  const hasNumbers = spaced.some(({ cells }) => cells.some((cell) => parsePlainNumber(cell) !== undefined));
  if (hasNumbers && agreement(spaced) > Math.max(best, 0.5) && spaced[0].cells.length > 1) return SPACES;
  return best > 0 ? DELIMITERS[scores.indexOf(best)] : ',';
}

export function firstRows(text: string, delimiter: string, count: number): SheetRow[] {
  const rows: SheetRow[] = [];
  eachRow(text, delimiter, (row) => rows.push(row) < count);
  return rows;
}

/** The share of rows that have the usual number of cells, a single cell not counting. */
function agreement(rows: readonly SheetRow[]): number {
  const widths = rows.filter((row) => !row.isMalformed && row.cells.length > 1).map(({ cells }) => cells.length);
  const usual = commonest(widths);
  return widths.filter((width) => width === usual).length / Math.max(rows.length, 1);
}

/** Every reader says in the same words which rows it did not use, and why. Empty when there are none. */
export function rowsLeftOut(lines: readonly number[], why: string, kind = 'rows-left-out'): Warning[] {
  const message = `Left out ${counted(lines.length, 'row')} ${why}: ${describeLines(lines)}.`;
  return lines.length > 0 ? [{ kind, message }] : [];
}
