import { sum } from '../../shared/numerics/statistics';

type Labels = ArrayLike<string | number>;

/** found × true: the number of rows with each pair of labels. */
function crossTable(found: Labels, truth: Labels): number[][] {
  const [rows, columns] = [[...new Set(Array.from(found))], [...new Set(Array.from(truth))]];
  const table = rows.map(() => columns.map(() => 0));
  for (let at = 0; at < found.length; at++) table[rows.indexOf(found[at])][columns.indexOf(truth[at])]++;
  return table;
}

/** Hubert and Arabie (1985): 1 for the same partition, and about 0 for one by chance. */
export function adjustedRandIndex(found: Labels, truth: Labels): number {
  const table = crossTable(found, truth);
  const pairs = (counts: readonly number[]): number => sum(counts.map((count) => (count * (count - 1)) / 2));
  const inFound = pairs(table.map(sum));
  const inTruth = pairs(table[0].map((_, column) => sum(table.map((row) => row[column]))));
  const byChance = (inFound * inTruth) / pairs([found.length]);
  const most = (inFound + inTruth) / 2;
  return most === byChance ? 1 : (pairs(table.flat()) - byChance) / (most - byChance);
}

/** The paper's Equation 3, as a share of the rows: the best one-to-one matching, exact over subsets of true labels. */
export function matchedAccuracy(found: Labels, truth: Labels): number {
  const table = crossTable(found, truth);
  let best = new Array<number>(2 ** table[0].length).fill(0);
  for (const row of table) {
    best = best.map((unmatched, taken, before) =>
      Math.max(
        unmatched,
        ...row.map((count, label) => (taken & (1 << label) ? before[taken ^ (1 << label)] + count : 0)),
      ),
    );
  }
  return best[best.length - 1] / found.length;
}
