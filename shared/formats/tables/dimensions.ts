import { sum } from '../../numerics/statistics';
import { itemsAt } from '../../numerics/vectors';
import type { Dimension, Value } from '../../space/dimension';
import { MAX_EXPRESSION_LENGTH } from '../../space/syntax';
import type { Warning } from '../../study/warnings';
import { quote } from '../../text/wording';
import { positionsByKey } from '../cells/grouping';
import { rowsLeftOut } from '../csv/rows';
import type { ReadColumn } from './dimension-values';

interface ValueColumn extends ReadColumn {
  readonly name: string;
  /** The condition that explains its blanks. */
  readonly when?: string;
}

/** A person's blank cell is more often an omission than a condition on several other columns. */
const MOST_CAUSES = { verbatim: 8, typed: 1 };

/**
 * Decides what the blanks in each column mean: the dimension is inactive there, if other columns explain where.
 * Otherwise the row is incomplete.
 */
export function explainBlanks(
  columns: readonly ValueColumn[],
  lines: readonly number[],
  isVerbatim: boolean,
  warnings: Warning[],
): { columns: ValueColumn[]; incompleteRows: Set<number> } {
  const blanks = new Map(columns.map((column) => [column, blankRows(column)]));
  const incompleteRows = new Set<number>();
  const explained = columns.map((column): ValueColumn => {
    const rows = blanks.get(column) ?? [];
    if (rows.length === 0) return column;
    // Only fuller columns may be causes, so that no two conditions depend on each other.
    const fuller = columns.filter((other) => (blanks.get(other)?.length ?? 0) < rows.length);
    const when = isVerbatim ? inferCondition(column, fuller, MOST_CAUSES.verbatim) : inferTyped(column, fuller, rows);
    if (when === undefined) {
      for (const row of rows) incompleteRows.add(row);
      const why = `with no value for ${quote(column.name)}`;
      warnings.push(...rowsLeftOut(itemsAt(lines, rows), why, 'blank-dimensions'));
    } else if (!isVerbatim) {
      const message = `From its blanks, ${quote(column.name)} applies only where ${when}.`;
      warnings.push({ kind: 'conditional-dimension', message });
    }
    return when === undefined ? column : { ...column, when };
  });
  return { columns: explained, incompleteRows };
}

/** Numbers ascend, and categories are sorted too, so that the order of the rows does not matter. */
export function dimensionOf({ values, ...column }: ValueColumn, rows: number[]): Dimension & { values: Value[] } {
  const distinct = [...new Set(rows.flatMap((row) => values[row] ?? []))];
  return distinct.every((value) => typeof value === 'number')
    ? { ...column, kind: 'numbers', values: distinct.sort((left, right) => left - right) }
    : { ...column, kind: 'categories', values: distinct.sort() };
}

/** A column whose every value is different would explain any blank, so a cause must have values that recur. */
function inferTyped(column: ValueColumn, fuller: readonly ValueColumn[], rows: readonly number[]): string | undefined {
  const recurring = fuller.filter(({ values }) => new Set(values).size <= values.length / 2);
  const causes = rows.length > 1 ? recurring : recurring.filter(({ values }) => typeof values[rows[0]] !== 'number');
  return inferCondition(column, causes, MOST_CAUSES.typed);
}

function blankRows({ values }: ValueColumn): number[] {
  return values.flatMap((value, row) => (value === undefined ? row : []));
}

/**
 * An expression that is true on just the rows where `column` has a value, over at most `mostCauses` of the
 * `candidates`. Undefined when they do not explain its blanks.
 */
function inferCondition(column: ValueColumn, candidates: ValueColumn[], mostCauses: number): string | undefined {
  const isActive = column.values.map((value) => value !== undefined);
  const usable = candidates.filter(({ values }) => values.every((value, row) => value !== undefined || !isActive[row]));
  const causes: ValueColumn[] = [];
  while (causes.length < Math.min(mostCauses, usable.length)) {
    const [best] = usable
      .filter((candidate) => !causes.includes(candidate))
      .map((candidate) => ({ candidate, ...assess([...causes, candidate], isActive) }))
      .sort((left, right) => left.unexplained - right.unexplained || left.groups - right.groups);
    causes.push(best.candidate);
    if (best.unexplained === 0) return expressionOf(causes, isActive);
  }
  return undefined;
}

/** Rows are unexplained where the same values of the causes occur both with and without the dimension. */
function assess(causes: readonly ValueColumn[], isActive: readonly boolean[]): { unexplained: number; groups: number } {
  const groups = positionsByKey(isActive.map((_, row) => JSON.stringify(causes.map(({ values }) => values[row]))));
  const splits = [...groups.values()].map((rows) => [rows.length, rows.filter((row) => isActive[row]).length]);
  return { unexplained: sum(splits.map(([all, active]) => Math.min(active, all - active))), groups: groups.size };
}

function expressionOf(causes: readonly ValueColumn[], isActive: readonly boolean[]): string | undefined {
  const threshold = causes.length === 1 ? thresholdOf(causes[0], isActive) : undefined;
  if (threshold) return threshold;
  const cases = isActive.flatMap((active, row) =>
    active ? causes.map(({ name, values }) => `${name} == ${literal(values[row])}`).join(' && ') : [],
  );
  const expression = [...new Set(cases)].sort().join(' || ');
  return expression.length <= MAX_EXPRESSION_LENGTH ? expression : undefined;
}

/** `workers >= 2` also holds for the numbers between those in the table, as a list of cases would not. */
function thresholdOf({ name, values }: ValueColumn, isActive: readonly boolean[]): string | undefined {
  if (!values.every((value) => typeof value === 'number')) return undefined;
  const active = values.filter((_, row) => isActive[row]).sort((left, right) => left - right);
  const inactive = values.filter((_, row) => !isActive[row]);
  const [low, high] = [active[0], active[active.length - 1]];
  if (inactive.every((value) => value < low)) return `${name} >= ${low}`;
  return inactive.every((value) => value > high) ? `${name} <= ${high}` : undefined;
}

function literal(value: Value | undefined): string {
  return typeof value === 'string' ? `"${value.replace(/["\\]/g, '\\$&')}"` : String(value);
}
