import { type DecimalMark, parseNumber } from './numbers';

export interface Unit {
  readonly symbol: string;
  /** Units of one family convert to each other. A bare prefix, as in 1.2 K, is of the family `count`. */
  readonly family: string;
  /** In the family's base unit: seconds, bytes, bits. */
  readonly size: number;
}

export interface Quantity {
  readonly value: number;
  readonly unit?: Unit;
}

const LONGEST_QUANTITY = 80;

const SECONDS = new Map(
  Object.entries({
    ...{ ns: 1e-9, us: 1e-6, μs: 1e-6, ms: 1e-3, msec: 1e-3, s: 1, sec: 1, secs: 1, second: 1, seconds: 1 },
    ...{ min: 60, mins: 60, minute: 60, minutes: 60, h: 3600, hour: 3600, hours: 3600, day: 86_400, days: 86_400 },
  }),
);
const STOPWATCHES = [
  /^(?:(\d{1,4})h ?)?(\d{1,6})m ?(\d\d?(?:[.,]\d{1,9})?)s$/,
  /^(\d{1,4}):(\d\d):(\d\d(?:[.,]\d{1,9})?)$/,
  /^()(\d{1,4}):(\d\d[.,]\d{1,9})$/,
];
const WORD_PREFIXES = new Map(Object.entries({ Mil: 1e6, Bil: 1e9, Tri: 1e12 }));
const PREFIXED = /^(?:([kKMGTP])(i?))? ?(B|bytes?|b|bit|Hz|W|J|V|p|ops|req|io|iops|rps|tps|qps|rd|wr|c)?(\/s|ps)?$/;
const UNPREFIXED = /^(%|°[CF]|[$€£¥]|cores?|rpm)$/;

export function parseUnit(text: string): Unit | undefined {
  const symbol = text.normalize('NFKC');
  const seconds = SECONDS.get(symbol);
  if (seconds !== undefined) return { symbol, family: 'time', size: seconds };
  if (UNPREFIXED.test(symbol)) return { symbol, family: symbol.replace(/s$/, ''), size: 1 };
  const count = WORD_PREFIXES.get(symbol);
  if (count !== undefined) return { symbol, family: 'count', size: count };
  const match = symbol === '' ? null : PREFIXED.exec(symbol);
  if (!match) return undefined;
  const [, prefix, binary, base = 'count', rate] = match;
  const power = prefix ? 'KMGTP'.indexOf(prefix.toUpperCase()) + 1 : 0;
  const family = base.replace(/^bytes?$/, 'B').replace('bit', 'b') + (rate ? '/s' : '');
  return { symbol, family, size: (binary ? 1024 : 1000) ** power };
}

/** "12.5", "12.5 ms", "45%", "$3". Undefined for anything else, a number with an unknown unit included. */
export function parseQuantity(text: string, mark: DecimalMark): Quantity | undefined {
  const bare = parseNumber(text, mark);
  if (bare !== undefined) return { value: bare };
  const seconds = parseStopwatch(text);
  if (seconds !== undefined) return { value: seconds, unit: parseUnit('s') };
  const { digits, symbol } = splitUnit(text);
  const unit = parseUnit(symbol);
  const value = unit && parseNumber(digits, mark);
  return value === undefined ? undefined : { value, unit };
}

/** As `time` prints it: 1m5.300s, 1:05.30 or 0:01:05. A bare 1:05 could be hours as well as minutes. */
function parseStopwatch(text: string): number | undefined {
  const match = STOPWATCHES.map((pattern) => pattern.exec(text)).find((found) => found !== null);
  if (!match) return undefined;
  const [, hours, minutes, seconds] = match;
  return 3600 * Number(hours ?? 0) + 60 * Number(minutes) + Number(seconds.replace(',', '.'));
}

export function splitUnit(text: string): { digits: string; symbol: string } {
  const match = text.length > LONGEST_QUANTITY ? null : /^([$€£¥]?)\s?(.*\d)\s*(\D*)$/.exec(text);
  return match ? { digits: match[2], symbol: match[1] + match[3] } : { digits: text, symbol: '' };
}

/** Rounded, so that 1.1 s is 1100 ms and not 1100.0000000000002. */
export function rescale(value: number, factor: number): number {
  return factor === 1 ? value : Number((value * factor).toPrecision(15));
}
