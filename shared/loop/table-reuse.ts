import { InputError } from '../errors';
import { LIMITS } from '../limits';
import { type Dimension, valueAt } from '../space/dimension';
import { reusable } from '../study/reuse';
import type { Sample } from '../study/sample';
import type { Problem, ReuseSource } from '../study/study';
import type { Warning } from '../study/warnings';
import { counted, formatNumber } from '../text/quantities';
import { describeLines } from '../text/wording';
import { samplesOfTable } from './table-samples';

export interface ReusedTable {
  readonly samples: readonly Sample[];
  readonly warnings: readonly Warning[];
}

/** The rows of a table in `reuse` that count as samples of this study. A warning names the lines of the others. */
export function reusedFromTable(text: string, problem: Problem, { from, assume }: ReuseSource): ReusedTable {
  const adviceOnMissing = (dimension: Dimension): string =>
    `Add it, or say what every row ran with, as in {from: ${JSON.stringify(from)}, assume: {${dimension.name}: ${JSON.stringify(valueAt(dimension, 0))}}}.`;
  const { samples: rows, lines, warnings } = samplesOfTable(text, from, problem, { assume, adviceOnMissing });
  if (rows.length === 0)
    return {
      samples: [],
      warnings: [{ kind: 'rows-left-out', message: `${from} has no rows, so nothing is reused from it.` }],
    };
  const samples = reusable(
    rows.map((sample, row) => ({ ...sample, row: { table: from, line: lines[row] } })),
    problem,
  );
  if (samples.length > LIMITS.budget) {
    throw new InputError(
      `${from} has over ${formatNumber(LIMITS.budget)} rows to reuse, which is the limit. Keep fewer.`,
    );
  }
  const kept = new Set(samples.map(({ row }) => row?.line));
  const leftOut = lines.filter((line) => !kept.has(line));
  if (leftOut.length === 0) return { samples, warnings };
  const message = `${from}: left out ${counted(leftOut.length, 'row')} that failed, lacked a value, or lay outside the space or a metric's bounds: ${describeLines(leftOut)}.`;
  return { samples, warnings: [...warnings, { kind: 'rows-left-out', message }] };
}
