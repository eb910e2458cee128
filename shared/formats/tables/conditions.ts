import type { Value } from '../../space/dimension';
import { MAX_EXPRESSION_LENGTH } from '../../space/syntax';
import type { ColumnValues } from './dimension-values';

export interface ValueColumn {
  readonly name: string;
  readonly values: ColumnValues;
}

/**
 * An expression that is true on just the rows where `column` has a value, over at most `mostCauses` of the
 * `candidates`. Undefined when they do not explain its blanks.
 */
export function inferCondition(
  column: ValueColumn,
  candidates: readonly ValueColumn[],
  mostCauses: number,
): string | undefined {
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
  const counts = new Map<string, [inactive: number, active: number]>();
  for (const [row, active] of isActive.entries()) {
    const key = JSON.stringify(causes.map(({ values }) => values[row]));
    const count = counts.get(key) ?? [0, 0];
    count[Number(active)]++;
    counts.set(key, count);
  }
  const unexplained = [...counts.values()].reduce((sum, count) => sum + Math.min(...count), 0);
  return { unexplained, groups: counts.size };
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
