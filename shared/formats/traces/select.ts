import { InputError } from '../../errors';
import type { Column, Trace } from '../../study/trace';
import { suggest } from '../../text/suggest';
import { quote } from '../../text/wording';
import { indexOfName } from '../cells/text';

/** Names are matched regardless of case and punctuation, and `*` stands for any text. */
export interface ColumnSelection {
  /** Only these, in this order. */
  readonly columns?: readonly string[];
  readonly ignore?: readonly string[];
}

/** Throws an InputError for a name in `columns` that matches nothing, and when no column is left. */
export function selectColumns(trace: Trace, { columns = [], ignore = [] }: ColumnSelection): Trace {
  const wanted = columns.flatMap((pattern) => {
    const found = matching(trace.columns, pattern);
    if (found.length > 0) return found;
    const names = namesOf(trace.columns);
    throw new InputError(`${trace.name} has no column of readings named ${quote(pattern)}. ${suggest(pattern, names)}`);
  });
  const kept = without(columns.length > 0 ? [...new Set(wanted)] : trace.columns, ignore);
  if (kept.length === 0) throw new InputError(`Every column of ${trace.name} is ignored. Keep at least one.`);
  return { ...trace, columns: kept };
}

export function namesOf(columns: readonly Column[]): string[] {
  return columns.map(({ name }) => name);
}

export function without(columns: readonly Column[], patterns: readonly string[]): Column[] {
  const ignored = new Set(patterns.flatMap((pattern) => matching(columns, pattern)));
  return columns.filter((column) => !ignored.has(column));
}

export function matching(columns: readonly Column[], pattern: string): Column[] {
  const names = namesOf(columns);
  if (!pattern.includes('*') || names.includes(pattern)) {
    const index = indexOfName(names, pattern);
    return index < 0 ? [] : [columns[index]];
  }
  const parts = pattern.toLowerCase().split('*');
  return columns.filter(({ name }) => hasInOrder(name.toLowerCase(), parts));
}

function hasInOrder(name: string, [first, ...rest]: readonly string[]): boolean {
  let from = name.startsWith(first) ? first.length : -1;
  for (const part of rest.slice(0, -1)) {
    const at = from < 0 ? -1 : name.indexOf(part, from);
    from = at < 0 ? -1 : at + part.length;
  }
  return from >= 0 && name.slice(from).endsWith(rest[rest.length - 1]);
}
