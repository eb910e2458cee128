import { InputError } from '../errors';
import type { Configuration, Dimension, Value } from '../space/dimension';
import { suggest } from '../text/suggest';
import { listed, quote } from '../text/wording';
import { parseNumber } from './cells/numbers';
import { cellText, indexOfName } from './cells/text';
import { columnsOf, readSheet, type TextColumn } from './csv/sheet';
import { numbersIn, type PlaceOf } from './tables/layout';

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
  const { columns } = columnsOf(sheet);
  const placeOf: PlaceOf = (row) => `${fileName}:${sheet.rows[row].line}`;
  const read = dimensions.flatMap((dimension) => {
    const column = columns[indexOfName(sheet.header, dimension.name)];
    if (column) return [{ name: dimension.name, values: valuesOf(dimension, column, placeOf) }];
    if (dimension.when !== undefined) return [];
    const found = listed(sheet.header.filter((name) => name !== '').map(quote)) || 'none';
    throw new InputError(`${fileName} needs a column named ${quote(dimension.name)}. Its header names: ${found}.`);
  });
  return sheet.rows.map(({ line }, row) => {
    const configuration: Record<string, Value> = {};
    for (const { name, values } of read) {
      const value = values[row];
      if (value !== undefined) configuration[name] = value;
    }
    return { line, configuration };
  });
}

function valuesOf(dimension: Dimension, column: TextColumn, placeOf: PlaceOf): (Value | undefined)[] {
  if (dimension.kind !== 'categories') return numbersIn(column, placeOf).values;
  const names = dimension.values.map(String);
  const exact = new Map(names.map((name, level) => [name, dimension.values[level]]));
  const fold = (name: string): string => name.normalize('NFKC').toLowerCase();
  return column.cells.map((cell, row) => {
    if (cell.trim() === '') return undefined;
    const text = cellText(cell);
    const value =
      exact.get(text) ??
      dimension.values.find(
        (known, level) => fold(names[level]) === fold(text) || known === parseNumber(text, column.mark),
      );
    if (value !== undefined) return value;
    throw new InputError(
      `${placeOf(row)}: ${quote(text)} is not a value of ${dimension.name}. ${suggest(text, names)}`,
    );
  });
}
