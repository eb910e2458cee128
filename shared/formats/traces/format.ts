import { InputError } from '../../errors';
import type { Trace } from '../../study/trace';
import type { Warning } from '../../study/warnings';
import { pick, without } from '../cells/names';
import { type DecimalMark, parseNumber } from '../cells/numbers';
import { rowsLeftOut } from '../csv/rows';
import type { ResourceSum } from './resource-sums';

/** One kind of telemetry file. A new kind is one of these, and one line in the table in parse.ts. */
export interface TraceFormat {
  /** For messages: "Read as NAME". */
  readonly name: string;
  /** Judges by the first lines of the text, never by the file's name. */
  recognises(head: string): boolean;
  /**
   * Every numeric column that the text holds, with rows in any order. A trace is named after its host, if any.
   * Lines end in LF. Throws an InputError when the text cannot be read.
   */
  read(text: string, fileName: string, options: TraceOptions): TraceFile;
  /** For a known tool: how its columns add up to the use of each resource. Without them, all columns are used. */
  readonly sums?: readonly ResourceSum[];
}

export interface TraceOptions {
  /** Only these, in this order. */
  readonly columns?: readonly string[];
  readonly ignore?: readonly string[];
  /** Columns whose values each get a trace of their own. */
  readonly by?: readonly string[];
  /** The time between rows, for a file without a clock. */
  readonly intervalSeconds?: number;
}

export interface TraceFile {
  readonly traces: readonly Trace[];
  readonly warnings: readonly Warning[];
  /** Sentences on how the file was understood. */
  readonly remarks?: readonly string[];
  /** There is no clock, so `t` counts rows. */
  readonly countsRows?: boolean;
}

const SIZES = 'BkMGTP';

/** A reading as a tool prints it in any locale; under `--human` its suffix gives KiB. NaN when it is not a number. */
export function toolNumber(cell: string | undefined, mark: DecimalMark = '.'): number {
  const text = cell?.trim() ?? '';
  const suffix = /^[\d.,]+([%BkMGTP])$/.exec(text)?.[1];
  const value = parseNumber(suffix ? text.slice(0, -1) : text, mark) ?? Number.NaN;
  return suffix && suffix !== '%' ? value * 1024 ** (SIZES.indexOf(suffix) - 1) : value;
}

/** The decimal mark of a tool's CSV, which may have been through a spreadsheet and gained thousands separators. */
export function decimalMarkOf(text: string, delimiter: string): DecimalMark {
  return delimiter !== ',' && /\d,\d\d?\b/.test(text) ? ',' : '.';
}

/** The warning for lines that do not fit the header, as when the tool was stopped in the middle of one. */
export function damagedLines(lines: readonly number[]): Warning[] {
  return rowsLeftOut(lines, 'that did not fit the header');
}

/** Throws an InputError for a name in `columns` that matches nothing, and when no column is left. */
export function selectColumns(trace: Trace, { columns = [], ignore = [] }: TraceOptions): Trace {
  const wanted = pick(trace.columns, columns, `${trace.name} has no column of readings named`);
  const kept = without(columns.length > 0 ? wanted : trace.columns, ignore);
  if (kept.length === 0) throw new InputError(`Every column of ${trace.name} is ignored. Keep at least one.`);
  return { ...trace, columns: kept };
}
