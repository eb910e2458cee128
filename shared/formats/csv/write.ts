import { markText } from '../cells/text';

/** Undefined and numbers that are not finite are written as blanks. */
export type CsvCell = string | number | boolean | undefined;

/** RFC 4180 with LF line ends. No cell is a live formula, and numbers keep every digit. */
export function writeCsv(header: readonly string[], rows: Iterable<readonly CsvCell[]>): string {
  const lines = [csvLine(header)];
  for (const row of rows) lines.push(csvLine(row));
  return lines.join('');
}

function csvLine(cells: readonly CsvCell[]): string {
  return `${cells.map(csvCell).join(',')}\n`;
}

function csvCell(cell: CsvCell): string {
  if (typeof cell === 'number') return Number.isFinite(cell) ? String(cell) : '';
  if (typeof cell !== 'string') return String(cell ?? '');
  const text = markText(cell);
  // Semicolons and tabs too: a spreadsheet may split at them, and find a formula in the second half.
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
