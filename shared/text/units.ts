/** The one table of units, for the cells of files, the metrics of studies, and models. */

export interface Unit {
  readonly symbol: string;
  /** Units of one family convert to each other. A bare prefix, as in 1.2 K, is of the family `count`. */
  readonly family: string;
  /** In the family's base unit: seconds, bytes, bits. */
  readonly size: number;
}

const SECONDS = new Map(
  Object.entries({
    ...{ ns: 1e-9, us: 1e-6, μs: 1e-6, ms: 1e-3, msec: 1e-3, s: 1, sec: 1, secs: 1, second: 1, seconds: 1 },
    ...{ nsec: 1e-9, usec: 1e-6, nanoseconds: 1e-9, microseconds: 1e-6, milliseconds: 1e-3 },
    ...{ min: 60, mins: 60, minute: 60, minutes: 60, h: 3600, hour: 3600, hours: 3600, day: 86_400, days: 86_400 },
  }),
);
const COUNTS = new Map(Object.entries({ m: 1e-3, Mil: 1e6, Bil: 1e9, Tri: 1e12 }));
const PREFIXED = /^(?:([kKMGTP])(i?))? ?(B|bytes?|b|bits?|Hz|W|J|V|p|ops?|req|io|iops|rps|tps|qps|rd|wr|c)?$/;
const UNPREFIXED = /^(%|°[CF]|[$€£¥]|cores?|rpm)$/;

/** "ms", "MiB", "k", or a ratio of two such as "us/op" and "Mbps". Undefined for anything else. */
export function parseUnit(text: string): Unit | undefined {
  const symbol = text.normalize('NFKC');
  const simple = simpleUnit(symbol);
  if (simple || symbol === '') return simple;
  const [above, below = '', ...more] = symbol.replace(/ps$/, '/s').split('/');
  const [top, bottom] = [above === '' ? PLAIN : simpleUnit(above), simpleUnit(below)];
  if (!top || !bottom || more.length > 0) return undefined;
  return { symbol, family: `${top.family}/${bottom.family}`, size: top.size / bottom.size };
}

const PLAIN: Unit = { symbol: '', family: 'count', size: 1 };

function simpleUnit(symbol: string): Unit | undefined {
  const seconds = SECONDS.get(symbol);
  if (seconds !== undefined) return { symbol, family: 'time', size: seconds };
  const count = COUNTS.get(symbol);
  if (count !== undefined) return { symbol, family: 'count', size: count };
  if (UNPREFIXED.test(symbol)) return { symbol, family: symbol.replace(/s$/, ''), size: 1 };
  const match = symbol === '' ? null : PREFIXED.exec(symbol);
  if (!match) return undefined;
  const [, prefix, binary, base = 'count'] = match;
  const power = prefix ? 'KMGTP'.indexOf(prefix.toUpperCase()) + 1 : 0;
  const family = base
    .replace(/^bytes?$/, 'B')
    .replace(/^bits?$/, 'b')
    .replace(/^ops$/, 'op');
  return { symbol, family, size: (binary ? 1024 : 1000) ** power };
}

/**
 * A value in another unit, or undefined when the two measure different things. The empty symbol is a plain number,
 * and a unit that is not in the table converts only to itself. Beside a time, `m` is a minute and not a thousandth.
 */
export function convert(value: number, from: string, to: string): number | undefined {
  if (from === to) return value;
  const [source, target] = [unitBeside(from, to), unitBeside(to, from)];
  if (!source || !target || source.family !== target.family) return undefined;
  return rescale(value, source.size / target.size);
}

function unitBeside(symbol: string, other: string): Unit | undefined {
  if (symbol === '') return PLAIN;
  return parseUnit(symbol === 'm' && SECONDS.has(other.normalize('NFKC')) ? 'min' : symbol);
}

/** Rounded, so that 1.1 s is 1100 ms and not 1100.0000000000002. */
export function rescale(value: number, factor: number): number {
  return factor === 1 ? value : Number((value * factor).toPrecision(15));
}

/** Less is better of a time, a price, or anything for each operation, and more of a rate. Other units do not say. */
export function directionOfUnit(symbol: string): 'lower' | 'higher' | undefined {
  const [above, below] = symbol.split('/');
  if (/^(time|[$€£¥])$/.test(parseUnit(above)?.family ?? '') || below === 'op') return 'lower';
  return SECONDS.has(below) || /ps$/.test(symbol) ? 'higher' : undefined;
}

const LONGEST_QUANTITY = 80;

/** "850.00us" is the digits "850.00" and the symbol "us". The symbol is not checked, and is empty if there is none. */
export function splitUnit(text: string): { digits: string; symbol: string } {
  const match = text.length > LONGEST_QUANTITY ? null : /^([$€£¥]?)\s?(.*\d)\s*(\D*)$/.exec(text);
  return match ? { digits: match[2], symbol: match[1] + match[3] } : { digits: text, symbol: '' };
}

const STOPWATCHES = [
  /^(?:(\d{1,4})h ?)?(\d{1,6})m ?(\d\d?(?:[.,]\d{1,9})?)s$/,
  /^(\d{1,4}):(\d\d):(\d\d(?:[.,]\d{1,9})?)$/,
  /^()(\d{1,4}):(\d\d[.,]\d{1,9})$/,
];

/** Seconds, as `time` prints them: 1m5.300s, 1:05.30 or 0:01:05. A bare 1:05 could be hours as well as minutes. */
export function parseStopwatch(text: string): number | undefined {
  const match = STOPWATCHES.map((pattern) => pattern.exec(text)).find((found) => found !== null);
  if (!match) return undefined;
  const [, hours, minutes, seconds] = match;
  return 3600 * Number(hours ?? 0) + 60 * Number(minutes) + Number(seconds.replace(',', '.'));
}
