import type { Warning } from '../study/warnings';
import { counted } from '../text/quantities';
import { describeLines } from '../text/wording';

/** Every reader says in the same words which rows it did not use, and why. Empty when there are none. */
export function rowsLeftOut(lines: readonly number[], why: string, kind = 'rows-left-out'): Warning[] {
  const message = `Left out ${counted(lines.length, 'row')} ${why}: ${describeLines(lines)}.`;
  return lines.length > 0 ? [{ kind, message }] : [];
}
