import { InputError } from '../../errors';
import { median } from '../../numerics/statistics';
import type { Measurement, Sample } from '../../study/sample';
import type { Warning } from '../../study/warnings';
import { convert } from '../../text/units';
import { quote } from '../../text/wording';
import { commonest } from '../cells/grouping';
import { pick } from '../cells/names';
import { isMissing, parseQuantity } from '../cells/numbers';
import { cellText } from '../cells/text';
import type { TextColumn } from '../csv/sheet';

export interface MetricColumn extends TextColumn {
  /** Each row's single runs, where the source keeps them. */
  readonly repeats?: readonly (readonly number[])[];
}

/** How a row's deployment ended, and why it was made, where the source says. */
export type RowOutcome = Omit<Measurement, 'metrics' | 'repeats'> & Partial<Pick<Sample, 'round' | 'purpose'>>;

/** What each column of a table is for. Every kind of table is brought to this before its cells are read. */
export interface TableLayout {
  /** The line of the file on which each row starts. */
  readonly lines: readonly number[];
  /** Every column that could be a dimension. */
  readonly settings: readonly TextColumn[];
  /** Those of them that seem not to be, each with the reason. */
  readonly doubts?: ReadonlyMap<TextColumn, string>;
  readonly metrics: readonly MetricColumn[];
  readonly outcomes?: readonly RowOutcome[];
  /** A program wrote the cells, so each means just what it says: none is a typing mistake, or a variant of another. */
  readonly isVerbatim: boolean;
  readonly warnings: readonly Warning[];
}

/** Each is a list of column names, which may hold `*`. What is not given is guessed. */
export interface TableOptions {
  readonly metrics?: readonly string[];
  readonly dimensions?: readonly string[];
  readonly ignore?: readonly string[];
}

export type TableRequest = Required<TableOptions> & { readonly fileName: string };

/** The columns that the request names as its metrics. Undefined when it names none. */
export function requestedMetrics<T extends TextColumn>(columns: readonly T[], request: TableRequest): T[] | undefined {
  return request.metrics.length > 0 ? pick(columns, request.metrics, `${request.fileName} has no metric`) : undefined;
}

/** Where a row is, such as `runs.csv:12`. */
export type PlaceOf = (row: number) => string;

export interface Numbers {
  /** Undefined where a number is missing. */
  readonly values: readonly (number | undefined)[];
  readonly unit?: string;
}

const MOST_PROBLEMS = 10;

/** A column that must be numeric, in the `wanted` unit, which bare numbers are in already, or else in its commonest. */
export function numbersIn(column: TextColumn, placeOf: PlaceOf, wanted?: string): Numbers {
  const texts = column.cells.map(cellText);
  const quantities = texts.map((text) => parseQuantity(text, column.mark));
  const symbols = quantities.map((each, row) => each && (each.unit?.symbol ?? (column.units?.[row] || (wanted ?? ''))));
  const unit = wanted ?? usualUnit(column.name, symbols);
  const values = quantities.map(
    (quantity, row) => quantity?.value && convert(quantity.value, symbols[row] ?? '', unit),
  );
  const wrong = texts.flatMap((text, row) => (values[row] === undefined && !isMissing(text) ? [row] : []));
  if (wrong.length === 0) return unit === '' ? { values } : { values, unit };
  const describe = (row: number): string =>
    `${placeOf(row)}: ${quote(texts[row])} in column ${quote(column.name)} is not ` +
    `${unit ? `a number of ${unit}` : 'a plain number'}${symbols[row] ? `: it is in ${symbols[row]}` : ''}. ` +
    'Correct it, or leave the cell blank.';
  throw new InputError(wrong.slice(0, MOST_PROBLEMS).map(describe));
}

/** Kubernetes writes a quarter of a core as 250m, and one core as 1. Both are numbers of cores. */
function usualUnit(name: string, symbols: readonly (string | undefined)[]): string {
  const usual = commonest(symbols.filter((symbol) => symbol !== undefined)) ?? '';
  return usual === 'm' && (symbols.includes('') || /cpu|core/i.test(name)) ? '' : usual;
}

export type MeasuredColumn = Numbers & Pick<MetricColumn, 'name' | 'repeats'>;

/** What a row that failed holds in place of a metric does not matter. */
export function measuredIn(column: MetricColumn, layout: TableLayout, placeOf: PlaceOf, unit?: string): MeasuredColumn {
  const cells = column.cells.map((cell, row) => (isOk(layout, row) ? cell : ''));
  return { ...column, ...numbersIn({ ...column, cells }, placeOf, unit) };
}

export function isOk({ outcomes }: TableLayout, row: number): boolean {
  return !outcomes || outcomes[row].status === 'ok';
}

/** What the rows of one configuration measured together. It failed only if none of them is `ok`. */
export function measurementOf(rows: number[], metrics: readonly MeasuredColumn[], layout: TableLayout): Measurement {
  const measured = rows.filter((row) => isOk(layout, row));
  const outcome = layout.outcomes?.[measured[0] ?? rows[rows.length - 1]];
  const runs = (measured.length > 0 ? metrics : []).map(
    (metric) => [metric.name, measured.flatMap((row) => runsAt(metric, row))] as const,
  );
  const medians = runs.map(([name, values]) => [name, median(values)]);
  return { status: 'ok', metrics: Object.fromEntries(medians), repeats: Object.fromEntries(runs), ...outcome };
}

/** The kept repeats, unless someone has since changed the value that they gave. */
function runsAt({ values, repeats }: MeasuredColumn, row: number): readonly number[] {
  const value = values[row] ?? Number.NaN;
  const kept = repeats?.[row];
  return kept && Math.abs(median(kept) - value) <= 1e-9 * Math.abs(value) ? kept : [value];
}
