import { InputError } from '../errors';
import { median } from '../numerics/statistics';
import { completeFrom } from '../space/check-configuration';
import type { Configuration, Dimension, Value } from '../space/dimension';
import type { Measurement, Purpose, Sample } from '../study/sample';
import type { Metric, Problem } from '../study/study';
import type { Warning } from '../study/warnings';
import { looksLikeJson } from '../text/json';
import { convert, parseUnit } from '../text/units';
import { listed, quote } from '../text/wording';
import { parseNumber } from './cells/numbers';
import { cellText, indexOfName } from './cells/text';
import { columnsOf, readSheet, type Sheet, type TextColumn } from './csv/sheet';
import { hyperfineCsvLayout, hyperfineJsonLayout } from './tables/hyperfine-layout';
import { type MetricColumn, numbersIn, type PlaceOf, type TableLayout } from './tables/layout';
import { plainLayout } from './tables/plain-layout';
import { parseFailureCell, samplesLayout } from './tables/samples-csv';

export interface TableSamples {
  /** One for each row, in order. A configuration may lie outside the space. */
  readonly samples: readonly Sample[];
  /** The line of the file on which each sample's row starts. */
  readonly lines: readonly number[];
  readonly warnings: readonly Warning[];
}

export interface TableSampleOptions {
  /** The values of dimensions that the table has no column for, or leaves blank. */
  readonly assume?: Configuration;
  /** The sentence that follows the news that a dimension has no column. */
  readonly adviceOnMissing?: (dimension: Dimension) => string;
}

type TableProblem = Pick<Problem, 'space' | 'metrics'>;

const PURPOSES: readonly Purpose[] = ['include', 'explore', 'verify', 'control', 'pair', 'reuse'];
const NAME_WITH_UNIT = /^(.+?)\s*[([]\s*([^()[\]]+?)\s*[)\]]$/;

/**
 * A table's rows as samples of a known study, whose dimensions and metrics name the columns. A row that lacks a metric
 * is a failed sample. Throws an InputError for a missing column, or for a cell that is no number where one must be.
 */
export function samplesOfTable(
  text: string,
  fileName: string,
  problem: TableProblem,
  { assume = {}, adviceOnMissing = () => 'Add it.' }: TableSampleOptions = {},
): TableSamples {
  const table = text.trim() === '' ? undefined : openTable(text, fileName, problem);
  if (!table) return { samples: [], lines: [], warnings: [] };
  const { layout, columns, headerUnits } = table;
  const { dimensions } = problem.space;
  const names = columns.map(({ name }) => name);
  const columnOf = (name: string): TextColumn | undefined => columns[indexOfName(names, name)];
  const placeOf: PlaceOf = (row) => `${fileName}:${layout.lines[row]}`;

  const missing = dimensions.filter(({ name, when }) => !columnOf(name) && !when && !Object.hasOwn(assume, name));
  if (missing.length > 0) {
    const found = `Its columns are ${listed(names.filter((name) => name !== '').map(quote))}.`;
    const describe = (each: Dimension): string =>
      `${fileName} has no column ${quote(each.name)}. ${found} ${adviceOnMissing(each)}`;
    throw new InputError(missing.map(describe));
  }
  const settings = dimensions.flatMap((dimension) => {
    const column = columnOf(dimension.name);
    return column ? [{ name: dimension.name, values: settingsIn(column, dimension, placeOf) }] : [];
  });
  const metrics = problem.metrics.map((metric, index): MetricValues => {
    const column = layout.metrics[index];
    return { ...column, name: metric.name, values: valuesIn(column, metric, headerUnits.get(column.name), placeOf) };
  });
  const [rounds, purposes] = ['round', 'purpose'].map((name) =>
    table.isOwn ? columns[names.lastIndexOf(name)] : undefined,
  );

  const samples = layout.lines.map((_, row): Sample => {
    const cells = settings.flatMap(({ name, values }) => (values[row] === undefined ? [] : [[name, values[row]]]));
    return {
      // A value that the row holds for a dimension that does not exist there is dropped.
      configuration: completeFrom({ ...assume, ...Object.fromEntries(cells) }, {}, dimensions),
      purpose: PURPOSES.find((purpose) => purpose === purposes?.cells[row].trim()) ?? 'explore',
      round: Number(rounds?.cells[row]) || 0,
      ...measurementAt(row, layout, metrics),
    };
  });
  const used = new Set(dimensions.map(({ name }) => columnOf(name)?.name));
  const strangers = layout.dimensions.filter(({ name, cells }) => !used.has(name) && new Set(cells).size > 1);
  const warnings = strangers.map(({ name }): Warning => {
    const message = `${fileName}: the column ${quote(name)} varies, but is no dimension or metric of the study, so it is ignored. If it is a setting, keep only the rows with the value that the study runs with.`;
    return { kind: 'column-left-out', message };
  });
  const kept = layout.warnings.filter(({ kind }) => kind !== 'column-left-out');
  return { samples, lines: layout.lines, warnings: [...kept, ...warnings] };
}

interface OpenTable {
  readonly layout: TableLayout;
  /** Every column that may hold a dimension, with a cell for each of the layout's lines. */
  readonly columns: readonly TextColumn[];
  /** What headers such as "p99 (ms)" said, by the bare name. */
  readonly headerUnits: ReadonlyMap<string, string>;
  /** It is a samples.csv. */
  readonly isOwn?: boolean;
}

/** Undefined when it has no rows. */
function openTable(text: string, fileName: string, problem: TableProblem): OpenTable | undefined {
  const request = { fileName, metrics: problem.metrics.map(({ name }) => name) };
  const headerUnits = new Map<string, string>();
  const asHyperfine = (layout: TableLayout): OpenTable => ({ layout, columns: layout.dimensions, headerUnits });
  if (looksLikeJson(text)) return asHyperfine(hyperfineJsonLayout(text, request));

  const written = readSheet(text, fileName);
  if (written.header.every((name) => name === '')) {
    throw new InputError(`${fileName} has no header. Add a first row that names the columns.`);
  }
  if (written.rows.length === 0) return undefined;
  const header = written.header.map((name) => {
    const [, bare = '', unit = ''] = NAME_WITH_UNIT.exec(name) ?? [];
    if (!parseUnit(unit) || indexOfName(request.metrics, name) >= 0 || indexOfName(request.metrics, bare) < 0)
      return name;
    headerUnits.set(bare, unit);
    return bare;
  });
  const sheet: Sheet = { ...written, header };
  const own = samplesLayout(sheet, request);
  const hyperfine = own ? undefined : hyperfineCsvLayout(sheet, request);
  if (hyperfine) return asHyperfine(hyperfine);
  const layout = own ?? plainLayout(sheet, request);
  const { columns } = columnsOf({ ...sheet, rows: sheet.rows.slice(0, layout.lines.length) });
  for (const name of [...request.metrics, ...problem.space.dimensions.map((dimension) => dimension.name)]) {
    if (own || header.indexOf(name) === header.lastIndexOf(name)) continue;
    throw new InputError(`${fileName} has two columns named ${quote(name)}. Rename one.`);
  }
  return { layout, columns, headerUnits, isOwn: own !== undefined };
}

/** A category that the study lacks stays as it is written, so that its row lies outside the space. */
function settingsIn(column: TextColumn, dimension: Dimension, placeOf: PlaceOf): (Value | undefined)[] {
  if (dimension.kind !== 'categories') return numbersIn(column, placeOf).values;
  const fold = (value: Value): string => String(value).normalize('NFKC').toLowerCase();
  const find = (text: string): Value =>
    dimension.values.find((value) => String(value) === text) ??
    // Case tells flags and single letters apart, but not words.
    dimension.values.find((value) => /^\p{L}./u.test(text) && fold(value) === fold(text)) ??
    dimension.values.find((value) => value === parseNumber(text, column.mark)) ??
    text;
  const known = new Map(
    [...new Set(column.cells)].map((cell) => [cell, cell.trim() ? find(cellText(cell)) : undefined]),
  );
  return column.cells.map((cell) => known.get(cell));
}

/** In the metric's unit, which a name such as `wall_s` or `p99_ms` also gives. Bare numbers are in it already. */
function valuesIn(
  column: TextColumn,
  metric: Metric,
  headerUnit: string | undefined,
  placeOf: PlaceOf,
): (number | undefined)[] {
  const { values, unit } = numbersIn(column, placeOf);
  const from = unit?.symbol ?? headerUnit;
  if (from === undefined) return values;
  const to = metric.unit ?? /_(ns|us|ms|s)$/.exec(metric.name)?.[1] ?? '';
  if (convert(1, from, to) !== undefined) return values.map((value) => value && convert(value, from, to));
  const fix =
    to === ''
      ? `has no unit. Give it one, as in "${metric.name}: {unit: ${from}}"`
      : `is in ${to}. Correct one of them`;
  throw new InputError(`${placeOf(0)}: the column ${quote(column.name)} is in ${from}, but the metric ${fix}.`);
}

interface MetricValues extends Pick<MetricColumn, 'name' | 'repeats'> {
  readonly values: readonly (number | undefined)[];
}

function measurementAt(row: number, { outcomes }: TableLayout, metrics: readonly MetricValues[]): Measurement {
  const { failure, ...outcome } = outcomes?.[row] ?? { status: 'ok' };
  const nothing = { ...outcome, metrics: {}, repeats: {} };
  if (outcome.status !== 'ok') return { ...nothing, failure: failure ? parseFailureCell(failure) : undefined };
  const blank = metrics.find(({ values }) => values[row] === undefined);
  if (blank) return { ...nothing, status: 'failed', failure: { message: `Its row has no value of ${blank.name}.` } };
  const runsOf = ({ values, repeats }: MetricValues): readonly number[] => {
    const [value, kept = []] = [values[row] as number, repeats?.[row]];
    // Someone may have changed the value since the repeats gave it.
    return Math.abs(median(kept) - value) <= 1e-9 * Math.abs(value) ? kept : [value];
  };
  return {
    ...outcome,
    metrics: Object.fromEntries(metrics.map(({ name, values }) => [name, values[row] as number])),
    repeats: Object.fromEntries(metrics.map((metric) => [metric.name, runsOf(metric)])),
  };
}
