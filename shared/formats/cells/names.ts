import { InputError } from '../../errors';
import { suggest } from '../../text/suggest';
import { quote } from '../../text/wording';
import { indexOfName } from './text';

export interface Named {
  readonly name: string;
  /** What it also answers to: "p99" for "p99 (ms)". */
  readonly alias?: string;
}

export function namesOf(columns: readonly Named[]): string[] {
  return columns.map(({ name }) => name);
}

/** Names are matched regardless of case and punctuation, and `*` stands for any text. */
export function matching<T extends Named>(columns: readonly T[], pattern: string): T[] {
  const names = namesOf(columns);
  if (pattern.includes('*') && !names.includes(pattern)) {
    return columns.filter(({ name }) => hasInOrder(name.toLowerCase(), pattern.toLowerCase().split('*')));
  }
  const aliases = columns.map(({ name, alias }) => alias ?? name);
  const found = columns[indexOfName(names, pattern)] ?? columns[indexOfName(aliases, pattern)];
  return found ? [found] : [];
}

/** The columns that the patterns name, in their order. `lack` begins the error for one that names none. */
export function pick<T extends Named>(columns: readonly T[], patterns: readonly string[], lack: string): T[] {
  const picked = patterns.flatMap((pattern) => {
    const found = matching(columns, pattern);
    if (found.length > 0) return found;
    throw new InputError(`${lack} ${quote(pattern)}. ${suggest(pattern, namesOf(columns))}`);
  });
  return [...new Set(picked)];
}

export function without<T extends Named>(columns: readonly T[], patterns: readonly string[]): T[] {
  const ignored = new Set(patterns.flatMap((pattern) => matching(columns, pattern)));
  return columns.filter((column) => !ignored.has(column));
}

function hasInOrder(name: string, [first, ...rest]: readonly string[]): boolean {
  let from = name.startsWith(first) ? first.length : -1;
  for (const part of rest.slice(0, -1)) {
    const at = from < 0 ? -1 : name.indexOf(part, from);
    from = at < 0 ? -1 : at + part.length;
  }
  return from >= 0 && name.slice(from).endsWith(rest[rest.length - 1]);
}
