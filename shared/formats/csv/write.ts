import { markText } from '../cells/text';

/**
 * Semicolons and tabs are quoted too, since a spreadsheet may split at them and find a formula in the second half.
 * Papa Parse's own rule would leave those bare, and would quote marked text that ends in a space.
 */
const NEEDS_QUOTES = /[",;\t\r\n]/;

/** Undefined and numbers that are not finite are written as blanks. */
export type CsvCell = string | number | boolean | undefined;

/** RFC 4180 with LF line ends. No cell is a live formula, and numbers keep every digit. */
export function writeCsv(header: readonly string[], rows: Iterable<readonly CsvCell[]>): string {
  const csvLine = (cells: readonly CsvCell[]): string => `${cells.map(csvCell).join(',')}\n`;
  return csvLine(header) + Array.from(rows, csvLine).join('');
}

function csvCell(cell: CsvCell): string {
  if (typeof cell === 'number') return Number.isFinite(cell) ? String(cell) : '';
  if (typeof cell !== 'string') return String(cell ?? '');
  const text = markText(cell);
  if (!NEEDS_QUOTES.test(text)) return text;
  // Loaded only when needed, to keep `sonde predict` quick to start.
  return (require('papaparse') as typeof import('papaparse')).unparse([[text]], { quotes: true });
}
