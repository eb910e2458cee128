import { InputError } from '../errors';
import { type Configuration, type Dimension, type Value, valueIn } from '../space/dimension';
import { suggest } from '../text/suggest';
import { listed, quote } from '../text/wording';
import { matching, namesOf } from './cells/names';
import { parseNumber } from './cells/numbers';
import { cellText } from './cells/text';
import { columnsOf, readSheet, type TextColumn } from './csv/sheet';
import { numbersIn, type PlaceOf } from './tables/layout';

export interface MissingColumns {
  /** The values of dimensions that the table has no column for, or leaves blank. */
  readonly assume?: Configuration;
  /** The sentence that follows the news that a dimension has no column. */
  readonly adviceOnMissing?: (dimension: Dimension) => string;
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
    const place = `${fileName}:${lines[row]}`;
    for (const dimension of dimensions) {
      const value = valueIn(configuration, dimension.name);
      if (value === undefined || dimension.kind !== 'categories' || dimension.values.includes(value)) continue;
      const advice = suggest(String(value), dimension.values.map(String));
      throw new InputError(`${place}: ${quote(String(value))} is not a value of ${dimension.name}. ${advice}`);
    }
    return { line: lines[row], configuration };
  });
}

export function configurationsIn(
  columns: readonly TextColumn[],
  dimensions: readonly Dimension[],
  lines: readonly number[],
  fileName: string,
  { assume = {}, adviceOnMissing = () => 'Add it.' }: MissingColumns,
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
