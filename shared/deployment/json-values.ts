import { messageOf } from '../errors';
import { parseJsonPath } from '../study/json-path';
import { suggest } from '../text/suggest';

/** A value as text, or why there is none. The reason follows the name of the source, and is not masked yet. */
export type JsonValue = { readonly text: string } | { readonly reason: string };

/** Strings are matched so that the brackets in them are passed over. */
const TOKENS = /"(?:[^"\\\n]|\\.)*"|[{}[\]]/g;

/**
 * The value at each path, from the last JSON document of the text that has one there. Programs print other lines
 * around their JSON, and some print a document on every line.
 */
export function jsonValuesIn(text: string, paths: readonly string[]): Map<string, JsonValue> {
  const values = new Map<string, JsonValue>();
  const misses = new Map<string, JsonValue>();
  const trimmed = text.trim();
  let unread = trimmed.length;
  let longestBroken = '';
  let reason = trimmed === '' ? 'is empty' : 'holds no whole JSON document that starts a line';
  for (const [start, end] of bracketedSpans(trimmed).reverse()) {
    if (end > unread) continue;
    const source = trimmed.slice(start, end);
    let document: unknown;
    try {
      document = JSON.parse(source);
    } catch (error) {
      if (source.length > longestBroken.length) [longestBroken, reason] = [source, `is not JSON: ${messageOf(error)}`];
      continue;
    }
    unread = start;
    for (const path of paths.filter((each) => !values.has(each))) {
      const value = valueAtPath(document, path);
      // A null or a list at the path is the program's last word, so an earlier number must not stand in for it.
      if ('isAbsent' in value) misses.set(path, misses.get(path) ?? value);
      else values.set(path, value);
    }
    if (paths.every((path) => values.has(path))) break;
  }
  return new Map(paths.map((path) => [path, values.get(path) ?? misses.get(path) ?? { reason }]));
}

/** From each bracket that starts a line to the one that closes it, in the order in which they end. */
function bracketedSpans(text: string): [start: number, end: number][] {
  const spans: [number, number][] = [];
  const open: number[] = [];
  for (const { 0: token, index } of text.matchAll(TOKENS)) {
    if (token === '{' || token === '[') open.push(index);
    if (token !== '}' && token !== ']') continue;
    const start = open.pop();
    if (start === 0 || (start && /[\r\n]/.test(text[start - 1]))) spans.push([start, index + 1]);
  }
  return spans;
}

function valueAtPath(document: unknown, path: string): JsonValue & { readonly isAbsent?: true } {
  let value = document;
  for (const key of parseJsonPath(path) ?? []) {
    const inner = childOf(value, key);
    if (inner === undefined)
      return { reason: `has no "${key}" on the path ${path}. ${choices(value, key)}`, isAbsent: true };
    value = inner;
  }
  if (typeof value === 'number' || typeof value === 'string') return { text: String(value) };
  if (typeof value !== 'object' || value === null)
    return { reason: `has ${value} at ${path}, where a number is needed` };
  return { reason: `has more than a number at ${path}, so make the path longer. ${choices(value, '')}` };
}

function childOf(value: unknown, key: string): unknown {
  if (Array.isArray(value)) return /^-?\d+$/.test(key) ? value.at(Number(key)) : undefined;
  const hasKey = typeof value === 'object' && value !== null && Object.hasOwn(value, key);
  return hasKey ? (value as Record<string, unknown>)[key] : undefined;
}

function choices(value: unknown, key: string): string {
  if (Array.isArray(value)) return `It has a list of ${value.length} there, whose first item is [0].`;
  return typeof value === 'object' && value !== null ? suggest(key, Object.keys(value)) : 'The path ends before it.';
}
