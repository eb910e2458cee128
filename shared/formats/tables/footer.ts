import type { Warning } from '../../study/warnings';
import { parseQuantity } from '../cells/units';
import { isFilled, type Row } from '../csv/rows';
import { summaryColumn } from '../csv/sheet';
import { describeLines } from '../wording';

/** A table's rows, less the totals, averages and notes at its foot. */
export function withoutFooter(all: readonly Row[]): { rows: readonly Row[]; warnings: Warning[] } {
  const count = Math.max(1, all.findLastIndex((row) => !isNote(row) && !isSummary(row, all[0])) + 1);
  if (count === all.length) return { rows: all, warnings: [] };
  const message = `Left out a summary or note at the foot: ${describeLines(all.slice(count).map(({ line }) => line))}.`;
  return { rows: all.slice(0, count), warnings: [{ kind: 'rows-left-out', message }] };
}

/** A sentence on its own. */
function isNote({ cells: [first, ...rest] }: Row): boolean {
  return !rest.some(isFilled) && /\p{L}/u.test(first) && first.trim().split(' ', 3).length === 3;
}

/** "sum" or "max" may be a real setting, so they make a summary only where no such word could stand. */
function isSummary(row: Row, first: Row): boolean {
  const column = summaryColumn(row);
  if (column < 0 || first.cells[column] === row.cells[column]) return false;
  if (/total|average/i.test(row.cells[column]) || parseQuantity(first.cells[column].trim(), '.')) return true;
  return row.cells.filter(isFilled).length < first.cells.filter(isFilled).length;
}
