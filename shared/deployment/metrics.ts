import { WALL_TIME } from '../study/cutoff';
import { breachOf, type Metric } from '../study/study';
import { isDecimal } from '../text/quantities';
import { convert, parseStopwatch, parseUnit, rescale, splitUnit } from '../text/units';
import { readAssignments } from './assignments';
import { PIECE_LENGTH, type Secrets } from './secrets';

const LONGEST_QUOTE = 200;
/** How far past a match its text reaches: enough for a unit that follows it, and for a piece of a secret. */
const REACH = 24;

type Span = readonly [start: number, end: number];

/** Where a metric was found. `text` reaches a little beyond `line`, so that a secret that it cuts is recognised. */
export interface Found {
  readonly text: string;
  readonly line: Span;
  readonly value: Span;
}

/** Why a metric's file or JSON gave no value, as a sentence that is not masked yet. */
export interface Missing {
  readonly reason: string;
}

export type Reading = { readonly values: Readonly<Record<string, number>> } | { readonly problem: string };

/** The last match in the last of the texts that has one. A user's regex can take any time, so call it in a thread. */
export function lastMatch(regex: string, texts: readonly string[]): Found | undefined {
  for (const text of texts.toReversed()) {
    let last: RegExpExecArray | undefined;
    for (last of text.matchAll(new RegExp(regex, 'dgm')));
    if (!last?.indices) continue;
    const [line, value = [line[0], line[0]]] = last.indices as [Span, Span?];
    const from = Math.max(0, Math.min(line[0], value[0]) - PIECE_LENGTH);
    return {
      text: text.slice(from, Math.max(line[1], value[1]) + REACH),
      line: [line[0] - from, line[1] - from],
      value: [value[0] - from, value[1] - from],
    };
  }
  return undefined;
}

/** A value that stands alone, and the label to quote it with. */
export function foundAs(label: string, value: string): Found {
  const text = `${label}${value}`;
  return { text, line: [0, text.length], value: [label.length, text.length] };
}

/** The metrics that a job wrote to SONDE_METRICS, and `wall_s`, which is always Sonde's own. */
export function writtenMetrics(file: string, wallSeconds: number): Map<string, Found> {
  const assignments = [...readAssignments(`${file}\n${WALL_TIME}=${wallSeconds}`)];
  return new Map(
    assignments.map(([name, { line, value }]) => [name, foundAs(line.slice(0, line.length - value.length), value)]),
  );
}

/** The values of one repeat, or why it cannot be used. `file` is what the job wrote to SONDE_METRICS. */
export function readMetrics(
  metrics: readonly Metric[],
  found: ReadonlyMap<string, Found | Missing>,
  file: string,
  secrets: Secrets,
): Reading {
  const values = new Map<string, number>();
  for (const metric of metrics) {
    const place = found.get(metric.name);
    if (!place) return { problem: describeMissing(metric, secrets.mask(file).trim()) };
    if ('reason' in place) return { problem: `gave no value of ${metric.name}: ${secrets.mask(place.reason)}` };
    const value = numberIn(place, metric.unit);
    const fault = faultOf(metric, value, place, secrets);
    if (fault) {
      const line = quote(secrets.mask(place.text, ...place.line));
      return { problem: `gave a value of ${metric.name} that ${fault}: ${line}${adviceOnUnit(metric, place)}` };
    }
    values.set(metric.name, value);
  }
  return { values: Object.fromEntries(values.set(WALL_TIME, Number(valueIn(found.get(WALL_TIME) as Found)))) };
}

function valueIn({ text, value }: Found): string {
  return text.slice(...value).trim();
}

/** NaN unless it is a number that can be put in the metric's unit. One with no unit is in it already. */
function numberIn(place: Found, unit: string | undefined): number {
  const text = valueIn(place);
  if (unit === undefined) return isDecimal(text) ? Number(text) : Number.NaN;
  if (isDecimal(text)) {
    // A regex often takes only the digits, and the 850 of "850us" must not pass for milliseconds.
    const following = /^[ \t]*([\p{L}%/]*)/u.exec(place.text.slice(place.value[1]))?.[1];
    return (following ? inUnit(Number(text), following, unit) : undefined) ?? Number(text);
  }
  const seconds = parseStopwatch(text);
  if (seconds !== undefined) return convert(seconds, 's', unit) ?? Number.NaN;
  const { digits, symbol } = splitUnit(text);
  return (isDecimal(digits) ? inUnit(Number(digits), symbol, unit) : undefined) ?? Number.NaN;
}

/** Programs leave out what their label says already: wrk prints "Transfer/sec: 3.5MB" and "Req/Sec 12.3k". */
function inUnit(value: number, symbol: string, unit: string): number | undefined {
  const [above] = unit.split('/');
  const converted = convert(value, symbol, unit) ?? convert(value, symbol, above);
  if (converted !== undefined || !/^[kKMG]$/.test(symbol)) return converted;
  const target = parseUnit(above) ?? { family: 'count', size: 1 };
  return target.family === 'time' ? undefined : rescale(value, (parseUnit(symbol)?.size as number) / target.size);
}

function adviceOnUnit({ unit }: Metric, place: Found): string {
  const { digits, symbol } = splitUnit(valueIn(place));
  const isMeant = unit === undefined && isDecimal(digits) && parseUnit(symbol);
  return isMeant ? '. To read a value with a unit, give the metric one, as in "unit: ms"' : '';
}

function faultOf(metric: Metric, value: number, place: Found, secrets: Secrets): string | undefined {
  const { name, unit } = metric;
  if (!Number.isFinite(value)) return unit ? `cannot be read as a number of ${unit}` : 'is not a plain, finite number';
  if (name !== WALL_TIME && secrets.covers(place.text, ...place.value)) return 'is part of a secret';
  const breach = breachOf(metric, value);
  return breach && `is ${breach}`;
}

function describeMissing({ name, regex, file: source = 'its output' }: Metric, file: string): string {
  if (regex) return `gave no value of ${name}: nothing in ${source} matches /${regex}/`;
  const written = file === '' ? 'It wrote nothing there' : `It wrote ${quote(file)}`;
  return `gave no value of ${name}: it must append ${name}=NUMBER to "$SONDE_METRICS". ${written}`;
}

function quote(masked: string): string {
  return JSON.stringify(masked.length > LONGEST_QUOTE ? `${masked.slice(0, LONGEST_QUOTE)}…` : masked);
}
