import { commonest } from '../cells/grouping';
import { isMissing } from '../cells/numbers';
import { parseQuantity, parseUnit } from '../cells/units';
import { isFilled, type SheetRow } from './rows';

const SEARCHED_ROWS = 100;
const DATE_OR_TIME = /\d:\d\d|\d[-/.]\d\d?[-/.]\d/;

/**
 * Which of a file's first rows names the columns: the fullest row of words above the data. Titles, export details
 * and group names are all less full. -1 when the file starts with its data.
 */
export function findHeader(firstRows: readonly SheetRow[]): number {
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
export function isUnitsRow({ cells }: SheetRow, next: SheetRow | undefined): boolean {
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
