import type { Metric } from '../study/study';
import { isDecimal } from '../text/quantities';
import { readAssignments } from './assignments';
import { PIECE_LENGTH, type Secrets } from './secrets';

const WALL_TIME = 'wall_s';
const LONGEST_QUOTE = 200;

type Span = readonly [start: number, end: number];

/** Where a metric was found. `text` reaches a little beyond `line`, so that a secret that it cuts is recognised. */
export interface Found {
  readonly text: string;
  readonly line: Span;
  readonly value: Span;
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
      text: text.slice(from, Math.max(line[1], value[1]) + PIECE_LENGTH),
      line: [line[0] - from, line[1] - from],
      value: [value[0] - from, value[1] - from],
    };
  }
  return undefined;
}

/** The metrics that a job wrote to SONDE_METRICS, and `wall_s`, which is always Sonde's own. */
export function writtenMetrics(file: string, wallSeconds: number): Map<string, Found> {
  const assignments = [...readAssignments(`${file}\n${WALL_TIME}=${wallSeconds}`)];
  return new Map(
    assignments.map(([name, { line, value }]) => [
      name,
      { text: line, line: [0, line.length], value: [line.length - value.length, line.length] },
    ]),
  );
}

/** The values of one repeat, or why it cannot be used. `file` is what the job wrote to SONDE_METRICS. */
export function readMetrics(
  metrics: readonly Metric[],
  found: ReadonlyMap<string, Found>,
  file: string,
  secrets: Secrets,
): Reading {
  const values = new Map<string, number>();
  for (const metric of metrics) {
    const place = found.get(metric.name);
    if (!place) return { problem: describeMissing(metric, secrets.mask(file).trim()) };
    const fault = faultOf(metric, place, secrets);
    if (fault) {
      const line = quote(secrets.mask(place.text, ...place.line));
      return { problem: `gave a value of ${metric.name} that ${fault}: ${line}` };
    }
    values.set(metric.name, Number(valueIn(place)));
  }
  return { values: Object.fromEntries(values.set(WALL_TIME, Number(valueIn(found.get(WALL_TIME) as Found)))) };
}

function valueIn({ text, value }: Found): string {
  return text.slice(...value).trim();
}

function faultOf({ name, min, max }: Metric, place: Found, secrets: Secrets): string | undefined {
  const value = Number(valueIn(place));
  if (!isDecimal(valueIn(place)) || !Number.isFinite(value)) return 'is not a plain, finite number';
  if (name !== WALL_TIME && secrets.covers(place.text, ...place.value)) return 'is part of a secret';
  if (min !== undefined && value < min) return `is below its min of ${min}`;
  if (max !== undefined && value > max) return `is above its max of ${max}`;
  return undefined;
}

function describeMissing({ name, regex }: Metric, file: string): string {
  if (regex) return `gave no value of ${name}: nothing in its output matches /${regex}/`;
  const written = file === '' ? 'It wrote nothing there' : `It wrote ${quote(file)}`;
  return `gave no value of ${name}: it must append ${name}=NUMBER to "$SONDE_METRICS". ${written}`;
}

function quote(masked: string): string {
  return JSON.stringify(masked.length > LONGEST_QUOTE ? `${masked.slice(0, LONGEST_QUOTE)}…` : masked);
}
