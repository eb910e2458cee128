import { InputError } from '../../errors';
import { isMissing } from '../cells/numbers';
import { parseQuantity, type Quantity, rescale, type Unit } from '../cells/units';
import { cellText } from '../literal-text';
import { commonest } from '../tally';
import { quote } from '../wording';
import type { TextColumn } from './layout';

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
  throw new InputError(
    wrong
      .slice(0, MOST_PROBLEMS)
      .map(
        (row) =>
          `${placeOf(row)}: ${quote(texts[row])} in column ${quote(column.name)} is not ${expected}, ` +
          'as the rest are. Correct it, or leave the cell blank.',
      ),
  );
}

/** Undefined when it cannot be converted. */
function inUnit({ value, unit: own }: Quantity, unit: Unit | undefined): number | undefined {
  if ((own?.family ?? 'count') === (unit?.family ?? 'count'))
    return rescale(value, (own?.size ?? 1) / (unit?.size ?? 1));
  return value === 0 ? 0 : undefined;
}
