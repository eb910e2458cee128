import { parseStopwatch, parseUnit, splitUnit, type Unit } from '../../text/units';
import { type DecimalMark, parseNumber } from './numbers';

export interface Quantity {
  readonly value: number;
  readonly unit?: Unit;
}

/** "12.5", "12.5 ms", "45%", "$3". Undefined for anything else, a number with an unknown unit included. */
export function parseQuantity(cell: string, mark: DecimalMark): Quantity | undefined {
  const text = cell.trim();
  const bare = parseNumber(text, mark);
  if (bare !== undefined) return { value: bare };
  const seconds = parseStopwatch(text);
  if (seconds !== undefined) return { value: seconds, unit: parseUnit('s') };
  const { digits, symbol } = splitUnit(text);
  const unit = parseUnit(symbol);
  const value = unit && parseNumber(digits, mark);
  return value === undefined ? undefined : { value, unit };
}
