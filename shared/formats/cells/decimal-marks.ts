import type { Warning } from '../../study/warnings';
import { type DecimalMark, markShownBy, parseNumber } from './numbers';
import { splitUnit } from './units';

interface Evidence {
  readonly mark?: DecimalMark;
  /** A cell such as 1,234, whose value depends on the mark. */
  readonly ambiguous?: string;
}

/**
 * Each column's decimal mark: the one that its cells show, or else the one that the other columns show.
 * Where nothing shows it and it matters, the delimiter decides, and a warning says how.
 */
export function findDecimalMarks(
  columns: readonly (readonly string[])[],
  delimiter: string,
): { marks: DecimalMark[]; warnings: Warning[] } {
  const evidence = columns.map(evidenceOf);
  const shown = new Set(evidence.flatMap(({ mark }) => mark ?? []));
  const ambiguous = evidence.find((column) => !column.mark && column.ambiguous)?.ambiguous;
  const guess = delimiter !== ',' && ambiguous?.includes(',') ? ',' : '.';
  const usual = shown.size === 1 ? [...shown][0] : guess;
  const marks = evidence.map(({ mark }) => mark ?? usual);
  if (ambiguous === undefined || shown.size === 1 || (ambiguous.includes('.') && delimiter !== ';')) {
    return { marks, warnings: [] };
  }
  const message =
    `"${ambiguous}" was read as ${parseNumber(ambiguous, usual)}, but nothing in the file shows which mark is the ` +
    'decimal one. If that is wrong, save the file with decimal points and without thousands separators.';
  return { marks, warnings: [{ kind: 'ambiguous-number', message }] };
}

function evidenceOf(cells: readonly string[]): Evidence {
  const votes = { '.': 0, ',': 0 };
  let ambiguous: string | undefined;
  for (const cell of cells) {
    if (!/[.,]/.test(cell)) continue;
    const { digits } = splitUnit(cell.trim());
    const shown = markShownBy(digits);
    if (shown === 'either') ambiguous ??= digits;
    else if (shown) votes[shown]++;
  }
  if (votes['.'] === votes[',']) return { ambiguous };
  return { mark: votes['.'] > votes[','] ? '.' : ',' };
}
