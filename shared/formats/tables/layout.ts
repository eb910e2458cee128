import { InputError } from '../../errors';
import type { SampleStatus } from '../../study/sample';
import type { Warning } from '../../study/warnings';
import { suggest } from '../../text/suggest';
import { findDecimalMarks } from '../cells/decimal-marks';
import { indexOfName } from '../cells/names';
import type { DecimalMark } from '../cells/numbers';
import type { Sheet } from '../csv/sheet';
import { quote } from '../wording';

export interface TextColumn {
  readonly name: string;
  /** One for each row, as in the file. */
  readonly cells: readonly string[];
  readonly mark: DecimalMark;
}

export interface MetricColumn extends TextColumn {
  /** Each row's single runs, where the source keeps them. */
  readonly repeats?: readonly (readonly number[])[];
}

/** How a row's deployment ended, where the source says. */
export interface Outcome {
  readonly status: SampleStatus;
  readonly timeoutSeconds?: number;
  readonly deployedSeconds?: number;
  readonly failure?: string;
}

/** What each column of a table is for. Every kind of table is brought to this before its cells are read. */
export interface Layout {
  /** Of each row. */
  readonly lines: readonly number[];
  readonly dimensions: readonly TextColumn[];
  readonly metrics: readonly MetricColumn[];
  readonly outcomes?: readonly Outcome[];
  /** A program wrote the cells, so each means just what it says: none is a slip, or a variant of another. */
  readonly isVerbatim: boolean;
  readonly warnings: readonly Warning[];
}

/** The user's file, and the metrics asked for; none for the default. */
export interface TableRequest {
  readonly fileName: string;
  readonly metrics: readonly string[];
}

export function columnsOf({ header, rows, delimiter }: Sheet): { columns: TextColumn[]; warnings: Warning[] } {
  const cells = header.map((_, index) => rows.map((row) => row.cells[index]));
  const { marks, warnings } = findDecimalMarks(cells, delimiter);
  return { columns: header.map((name, index) => ({ name, cells: cells[index], mark: marks[index] })), warnings };
}

/** The columns that the request names as its metrics. */
export function requestedMetrics<T extends TextColumn>(columns: readonly T[], request: TableRequest): T[] {
  const names = columns.map(({ name }) => name);
  const found = request.metrics.map((wanted) => {
    const index = indexOfName(names, wanted);
    if (index >= 0) return columns[index];
    throw new InputError(`${request.fileName} has no metric ${quote(wanted)}. ${suggest(wanted, names)}`);
  });
  return [...new Set(found)];
}
