import { InputError } from '../errors';
import type { decodeData } from '../formats/decode';
import { looksLikeTable, reuseSources } from '../study/reuse';
import type { Problem, Study } from '../study/study';
import { type ReusedTable, reusedFromTable } from './table-reuse';

/** What `reuse` gives a study that runs with no store, and so can name only tables. `read` gives a table's text. */
export async function reusedTables(
  problem: Problem,
  read: (name: string) => Promise<ReturnType<typeof decodeData>>,
): Promise<ReusedTable> {
  const tables: ReusedTable[] = [];
  for (const source of reuseSources(problem as Study)) {
    if (!looksLikeTable(source.from)) {
      throw new InputError(
        `reuse: "${source.from}" is no table, and no store is read here. Write it with "sonde export", and name its samples.csv.`,
      );
    }
    const { text, warnings } = await read(source.from);
    tables.push({ samples: [], warnings }, reusedFromTable(text, problem, source));
  }
  return { samples: tables.flatMap(({ samples }) => samples), warnings: tables.flatMap(({ warnings }) => warnings) };
}
