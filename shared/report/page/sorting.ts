import type { Value } from '../../space/dimension';

export type SortKey = Value | undefined;

/** Numbers by size, and text as people read it ("m2" before "m10"). Blanks come last in either direction. */
export function sortedBy<Row>(
  rows: readonly Row[],
  keyOf: (row: Row) => SortKey,
  direction: 'ascending' | 'descending',
): Row[] {
  const collator = new Intl.Collator('en', { numeric: true });
  const sign = direction === 'ascending' ? 1 : -1;
  return rows.toSorted((leftRow, rightRow) => {
    const [left, right] = [keyOf(leftRow), keyOf(rightRow)];
    if (left === undefined || right === undefined) return Number(left === undefined) - Number(right === undefined);
    if (typeof left === 'number' && typeof right === 'number') return sign * (left - right);
    return sign * collator.compare(String(left), String(right));
  });
}
