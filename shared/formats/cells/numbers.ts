import { isDecimal } from '../../text/quantities';
import { parseStopwatch, parseUnit, splitUnit, type Unit } from '../../text/units';

export type DecimalMark = '.' | ',';

const LONGEST_NUMBER = 64;
const PLAIN_WITH_COMMA = /^-?\d+(,\d+)?$/;
const WITH_POINT = /^[+-]?([1-9]\d{0,2}((,\d\d)*(,\d{3})+|([ '’_]\d{3})+)|\d*)(\.\d*)?(e[+-]?\d+)?$/i;
const WITH_COMMA = /^[+-]?([1-9]\d{0,2}((\.\d{3})+|([ '’_]\d{3})+)|\d*)(,\d+)?(e[+-]?\d+)?$/i;
const MISSING =
  /^(|[-–—?]|--|[+-]?(nan|inf|infinity|∞)|n\/?a|<na>|nat|null|nil|none|undefined|missing|no data|#[\p{L}/0]+[!?]?)$/iu;

/** A blank, or one of the ways in which tools and spreadsheets say that there is no number. */
export function isMissing(text: string): boolean {
  return MISSING.test(text);
}

/** A number as a program writes it. Unlike `Number`, it refuses blanks, hexadecimal and infinities. */
export function parsePlainNumber(text: string): number | undefined {
  return isDecimal(text) ? finite(Number(text)) : undefined;
}

/** A number as a person or a spreadsheet writes it. `mark` decides only what can be read both ways, such as 1,234. */
export function parseNumber(text: string, mark: DecimalMark): number | undefined {
  if (mark === '.' && isDecimal(text)) return finite(Number(text));
  if (mark === ',' && PLAIN_WITH_COMMA.test(text)) return finite(Number(text.replace(',', '.')));
  const { point, comma } = readBothWays(text);
  return mark === '.' ? (point ?? comma) : (comma ?? point);
}

/** The mark that the text must have been written with, `either` if its value depends on the mark, and else undefined. */
export function markShownBy(text: string): DecimalMark | 'either' | undefined {
  const { point, comma } = readBothWays(text);
  if (point === comma) return undefined;
  if (point !== undefined && comma !== undefined) return 'either';
  return point === undefined ? ',' : '.';
}

function readBothWays(text: string): { point?: number; comma?: number } {
  if (text.length > LONGEST_NUMBER || /^[a-z]/i.test(text)) return {};
  const digits = text
    .normalize('NFKC')
    .replace(/^[−–]/, '-')
    .replace(/^\(([\d.,' ]+)\)$|^([\d.,' ]+)-$/, '-$1$2');
  if (!/\d/.test(digits)) return {};
  return {
    point: WITH_POINT.test(digits) ? finite(Number(digits.replace(/[, '’_]/g, ''))) : undefined,
    comma: WITH_COMMA.test(digits) ? finite(Number(digits.replace(/[. '’_]/g, '').replace(',', '.'))) : undefined,
  };
}

/** Adding zero turns -0 into 0. */
function finite(value: number): number | undefined {
  return Number.isFinite(value) ? value + 0 : undefined;
}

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
