import { InputError } from '../../errors';
import { LIMITS } from '../../limits';
import { formatNumber } from '../../text/quantities';
import { cellText } from '../cells/text';
import { findHeader, isUnitsRow } from './header';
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
