import { parsePlainNumber } from '../cells/numbers';
import { commonest } from '../tally';
import { eachRow, type Row, SPACES } from './rows';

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

export function firstRows(text: string, delimiter: string, count: number): Row[] {
  const rows: Row[] = [];
  eachRow(text, delimiter, (row) => rows.push(row) < count);
  return rows;
}

/** The share of rows that have the usual number of cells, a single cell not counting. */
function agreement(rows: readonly Row[]): number {
  const widths = rows.filter((row) => !row.isMalformed && row.cells.length > 1).map(({ cells }) => cells.length);
  const usual = commonest(widths);
  return widths.filter((width) => width === usual).length / Math.max(rows.length, 1);
}
