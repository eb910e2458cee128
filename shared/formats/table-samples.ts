import { InputError } from '../errors';
import { completeFrom } from '../space/check-configuration';
import { type Configuration, type Dimension, type Value, valueIn } from '../space/dimension';
import type { Sample } from '../study/sample';
import type { Problem } from '../study/study';
import type { Warning } from '../study/warnings';
import { suggest } from '../text/suggest';
import { listed, quote } from '../text/wording';
import { matching, namesOf } from './cells/names';
import { parseNumber } from './cells/numbers';
import { cellText } from './cells/text';
import { columnsOf, readSheet, type TextColumn } from './csv/sheet';
import { layoutOf } from './table';
import { isOk, measuredIn, measurementOf, numbersIn, type PlaceOf } from './tables/layout';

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

/**
 * A table's rows as samples of a known study, whose dimensions and metrics name the columns. A row that lacks a metric
 * is a failed sample. Throws an InputError for a missing column, or for a cell that is no number where one must be.
 */
export function samplesOfTable(
  text: string,
  fileName: string,
  { space: { dimensions }, metrics: wanted }: Pick<Problem, 'space' | 'metrics'>,
  options: TableSampleOptions = {},
): TableSamples {
  const request = { fileName, metrics: namesOf(wanted), dimensions: namesOf(dimensions), ignore: [] };
  const layout = text.trim() === '' ? undefined : layoutOf(text, request);
  if (!layout) return { samples: [], lines: [], warnings: [] };
  const { lines, settings, doubts } = layout;
  const placeOf: PlaceOf = (row) => `${fileName}:${lines[row]}`;
  const twin = [...request.metrics, ...request.dimensions].find(
    (wanted) => namesOf([...settings, ...layout.metrics]).filter((name) => name === wanted).length > 1,
  );
  if (twin) throw new InputError(`${fileName} has two columns named ${quote(twin)}. Rename one.`);
  const configurations = configurationsIn(settings, dimensions, lines, fileName, options);
  const metrics = wanted.map(({ name, unit = /_(ns|us|ms|s)$/.exec(name)?.[1] }, at) => {
    const column = measuredIn(layout.metrics[at], layout, placeOf, unit);
    if (unit || !column.unit) return { ...column, name };
    const fix = `Give it one, as in "${name}: {unit: ${column.unit}}"`;
    throw new InputError(
      `${fileName}: ${quote(column.name)} is in ${column.unit}, but the metric has no unit. ${fix}.`,
    );
  });
  const samples = configurations.map((given, row): Sample => {
    const blank = isOk(layout, row) && metrics.find(({ values }) => values[row] === undefined);
    const failure = blank && { message: `Its row has no value of ${blank.name}.` };
    return {
      // A value that the row holds for a dimension that does not exist there is dropped.
      configuration: completeFrom({ ...options.assume, ...given }, {}, dimensions),
      purpose: 'explore',
      round: 0,
      ...measurementOf([row], failure ? [] : metrics, layout),
      ...(failure && { status: 'failed', failure }),
    };
  });
  const used = request.dimensions.flatMap((name) => matching(settings, name));
  const strangers = settings.filter(
    (each) => !used.includes(each) && !doubts?.has(each) && new Set(each.cells).size > 1,
  );
  const warnings = strangers.map(({ name }): Warning => {
    const message = `${fileName}: the column ${quote(name)} varies, but is no dimension or metric of the study, so it is ignored. If it is a setting, keep only the rows with the value that the study runs with.`;
    return { kind: 'column-left-out', message };
  });
  return { samples, lines, warnings: [...layout.warnings, ...warnings] };
}

export interface ConfigurationRow {
  readonly line: number;
  /** Without the dimensions whose cells are blank. Its numbers may lie outside their dimensions' ranges. */
  readonly configuration: Configuration;
}

/** A sheet's rows as configurations of known dimensions, in order. Other columns are ignored. */
export function parseConfigurations(
  text: string,
  fileName: string,
  dimensions: readonly Dimension[],
): ConfigurationRow[] {
  const sheet = readSheet(text, fileName);
  const lines = sheet.rows.map(({ line }) => line);
  return configurationsIn(columnsOf(sheet).columns, dimensions, lines, fileName, {}).map((configuration, row) => {
    for (const dimension of dimensions) {
      const value = valueIn(configuration, dimension.name);
      if (value === undefined || dimension.kind !== 'categories' || dimension.values.includes(value)) continue;
      const advice = suggest(String(value), dimension.values.map(String));
      throw new InputError(
        `${fileName}:${lines[row]}: ${quote(String(value))} is not a value of ${dimension.name}. ${advice}`,
      );
    }
    return { line: lines[row], configuration };
  });
}

function configurationsIn(
  columns: readonly TextColumn[],
  dimensions: readonly Dimension[],
  lines: readonly number[],
  fileName: string,
  { assume = {}, adviceOnMissing = () => 'Add it.' }: TableSampleOptions,
): Configuration[] {
  const read = dimensions.flatMap((dimension) => {
    const { name, when } = dimension;
    const [column] = matching(columns, name);
    if (column) return { name, values: settingsIn(column, dimension, (row) => `${fileName}:${lines[row]}`) };
    if (when || Object.hasOwn(assume, name)) return [];
    const found = listed(namesOf(columns).filter(Boolean).map(quote)) || 'none';
    throw new InputError(
      `${fileName} needs a column named ${quote(name)}. It has: ${found}. ${adviceOnMissing(dimension)}`,
    );
  });
  return lines.map((_, row) =>
    Object.fromEntries(read.flatMap(({ name, values }) => (values[row] === undefined ? [] : [[name, values[row]]]))),
  );
}

/** A category that the dimension lacks stays as it is written. */
function settingsIn(column: TextColumn, dimension: Dimension, placeOf: PlaceOf): readonly (Value | undefined)[] {
  if (dimension.kind !== 'categories') return numbersIn(column, placeOf, dimension.unit).values;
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
