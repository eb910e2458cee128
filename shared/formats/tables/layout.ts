import { InputError } from '../../errors';
import type { SampleStatus } from '../../study/sample';
import type { Warning } from '../../study/warnings';
import { suggest } from '../../text/suggest';
import { quote } from '../../text/wording';
import { commonest } from '../cells/grouping';
import { isMissing } from '../cells/numbers';
import { cellText, indexOfName } from '../cells/text';
import { parseQuantity, type Quantity, rescale, type Unit } from '../cells/units';
import type { TextColumn } from '../csv/sheet';

export interface MetricColumn extends TextColumn {
  /** Each row's single runs, where the source keeps them. */
  readonly repeats?: readonly (readonly number[])[];
}

/** How a row's deployment ended, where the source says. */
export interface RowOutcome {
  readonly status: SampleStatus;
  readonly timeoutSeconds?: number;
  readonly deployedSeconds?: number;
  readonly failure?: string;
}

/** What each column of a table is for. Every kind of table is brought to this before its cells are read. */
export interface TableLayout {
  /** The line of the file on which each row starts. */
  readonly lines: readonly number[];
  readonly dimensions: readonly TextColumn[];
  readonly metrics: readonly MetricColumn[];
  readonly outcomes?: readonly RowOutcome[];
  /** A program wrote the cells, so each means just what it says: none is a typing mistake, or a variant of another. */
  readonly isVerbatim: boolean;
  readonly warnings: readonly Warning[];
}

/** The user's file, and the metrics asked for; none for the default. */
export interface TableRequest {
  readonly fileName: string;
  readonly metrics: readonly string[];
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

/** Where a row is, such as `runs.csv:12`. */
export type PlaceOf = (row: number) => string;

const MOST_PROBLEMS = 10;

/** A column that must be numeric, in the unit that most of its cells have. Undefined where a number is missing. */
export function numbersIn(column: TextColumn, placeOf: PlaceOf): { values: (number | undefined)[]; unit?: Unit } {
  const texts = column.cells.map(cellText);
  const quantities = texts.map((text) => parseQuantity(text, column.mark));
  const symbol = commonest(quantities.flatMap((quantity) => (quantity ? [quantity.unit?.symbol] : [])));
  const unit = quantities.find((quantity) => quantity && quantity.unit?.symbol === symbol)?.unit;
  const values = quantities.map((quantity) => quantity && inUnit(quantity, unit));
  const wrong = texts.flatMap((text, row) => (values[row] === undefined && !isMissing(text) ? [row] : []));
  if (wrong.length === 0) return { values, unit };
  const expected = unit ? `a number of ${unit.symbol}` : 'a plain number';
  const describe = (row: number): string =>
    `${placeOf(row)}: ${quote(texts[row])} in column ${quote(column.name)} is not ${expected}, ` +
    'as the rest are. Correct it, or leave the cell blank.';
  throw new InputError(wrong.slice(0, MOST_PROBLEMS).map(describe));
}

/** Undefined when it cannot be converted. */
function inUnit({ value, unit: own }: Quantity, unit: Unit | undefined): number | undefined {
  if ((own?.family ?? 'count') === (unit?.family ?? 'count'))
    return rescale(value, (own?.size ?? 1) / (unit?.size ?? 1));
  return value === 0 ? 0 : undefined;
}
