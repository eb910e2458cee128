import { itemsAt } from '../../numerics/vectors';
import type { Dimension, Value } from '../../space/dimension';
import type { Warning } from '../../study/warnings';
import { counted } from '../../text/quantities';
import { describeLines, quote } from '../../text/wording';
import { inferCondition, type ValueColumn } from './conditions';

export interface DimensionColumn extends ValueColumn {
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
): { columns: DimensionColumn[]; incompleteRows: Set<number> } {
  const blanks = new Map(columns.map((column) => [column, blankRows(column)]));
  const incompleteRows = new Set<number>();
  const explained = columns.map((column): DimensionColumn => {
    const rows = blanks.get(column) ?? [];
    if (rows.length === 0) return column;
    // Only fuller columns may be causes, so that no two conditions depend on each other.
    const fuller = columns.filter((other) => (blanks.get(other)?.length ?? 0) < rows.length);
    const when = isVerbatim ? inferCondition(column, fuller, MOST_CAUSES.verbatim) : inferTyped(column, fuller, rows);
    if (when === undefined) {
      for (const row of rows) incompleteRows.add(row);
      const message = `Left out ${counted(rows.length, 'row')} with no value for ${quote(column.name)}`;
      warnings.push({ kind: 'blank-dimensions', message: `${message}: ${describeLines(itemsAt(lines, rows))}.` });
    } else if (!isVerbatim) {
      const message = `From its blanks, ${quote(column.name)} applies only where ${when}.`;
      warnings.push({ kind: 'conditional-dimension', message });
    }
    return { ...column, when };
  });
  return { columns: explained, incompleteRows };
}

/** Numbers ascend, and categories are sorted too, so that the order of the rows does not matter. */
export function dimensionOf({ name, values, when }: DimensionColumn, rows: readonly number[]): Dimension {
  const distinct = [...new Set(rows.flatMap((row) => values[row] ?? []))];
  const named = when === undefined ? { name } : { name, when };
  return distinct.every((value) => typeof value === 'number')
    ? { ...named, kind: 'numbers', values: distinct.sort((left, right) => left - right) }
    : { ...named, kind: 'categories', values: distinct.sort(byText) };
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

function byText(left: Value, right: Value): number {
  return String(left) < String(right) ? -1 : 1;
}
