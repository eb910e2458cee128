import { mean } from '../../numerics/statistics';
import { itemsAt } from '../../numerics/vectors';
import type { Dataset } from '../data/observations';
import type { Regressor } from './regressor';
import { divide, leafFor, type ScoredSplit, type Tree } from './tree';

const TREES = 24;
const MAX_BINS = 64;
/** With `MAX_DEPTH`, these keep a model file small however long the table. */
const MAX_DRAWS = 20_000;
const MAX_LEAVES = 1000;
const MAX_DEPTH = 30;

/** Breiman's random forest: trees by variance reduction, each on a bootstrap sample, with every column tried. */
export const forest: Regressor<Tree<number>[]> = {
  fit(data, random) {
    const draws = Math.min(data.rows.length, MAX_DRAWS);
    const grower = new TreeGrower(data, Math.ceil(draws / MAX_LEAVES));
    const bootstrap = (): number[] => Array.from({ length: draws }, () => random.below(data.rows.length));
    return Array.from({ length: TREES }, () => grower.grow(bootstrap(), MAX_DEPTH));
  },
  load: (trees) => ({ means: (rows) => rows.map((row) => mean(trees.map((tree) => leafFor(tree, row)))) }),
};

/** A column's values in ascending groups, so that trying every split takes one pass and no sort. */
interface Bins {
  readonly ofRow: Int32Array;
  readonly lows: readonly number[];
  readonly highs: readonly number[];
  readonly counts: Float64Array;
  readonly sums: Float64Array;
}

class TreeGrower {
  private readonly bins: readonly Bins[];

  constructor(
    private readonly data: Dataset,
    private readonly minSide: number,
  ) {
    this.bins = data.columns.map((_, column) => binsOf(data, column));
  }

  grow(members: readonly number[], depthLeft: number): Tree<number> {
    const centre = mean(itemsAt(this.data.targets, members));
    let best: ScoredSplit | undefined;
    for (let column = 0; depthLeft > 0 && members.length > 1 && column < this.bins.length; column++) {
      best = this.betterSplit(column, members, centre, best?.score ?? 1e-12) ?? best;
    }
    if (!best) return { leaf: centre };
    const [yes, no] = divide(best.split, this.data.rows, members);
    return { split: best.split, yes: this.grow(yes, depthLeft - 1), no: this.grow(no, depthLeft - 1) };
  }

  private betterSplit(
    column: number,
    members: readonly number[],
    centre: number,
    toBeat: number,
  ): ScoredSplit | undefined {
    const { ofRow, lows, highs, counts, sums } = this.bins[column];
    for (let bin = 0; bin < counts.length; bin++) counts[bin] = sums[bin] = 0;
    for (const member of members) {
      counts[ofRow[member]]++;
      sums[ofRow[member]] += this.data.targets[member] - centre;
    }
    const isOrdered = this.data.columns[column].kind === 'number';
    let [bestBin, bestGain, count, total] = [-1, toBeat, 0, 0];
    for (let bin = 0; bin < counts.length; bin++) {
      if (counts[bin] === 0) continue;
      count = counts[bin] + (isOrdered ? count : 0);
      total = sums[bin] + (isOrdered ? total : 0);
      if (Math.min(count, members.length - count) < this.minSide) continue;
      const gain = (total * total) / (count * (members.length - count));
      if (gain > bestGain) [bestBin, bestGain] = [bin, gain];
    }
    if (bestBin < 0) return undefined;
    if (!isOrdered) return { split: { column, equals: lows[bestBin] }, score: bestGain };
    let next = bestBin + 1;
    while (counts[next] === 0) next++;
    return { split: { column, atMost: (highs[bestBin] + lows[next]) / 2 }, score: bestGain };
  }
}

function binsOf({ columns, rows }: Dataset, column: number): Bins {
  const values = rows.map((row) => row[column]);
  const distinct = [...new Set(values)].sort((left, right) => left - right);
  const width = columns[column].kind === 'number' ? Math.max(1, Math.ceil(distinct.length / MAX_BINS)) : 1;
  const binOf = new Map(distinct.map((value, rank) => [value, Math.floor(rank / width)]));
  const lows = distinct.filter((_, rank) => rank % width === 0);
  return {
    ofRow: Int32Array.from(values, (value) => binOf.get(value) as number),
    lows,
    highs: lows.map((_, bin) => distinct[Math.min((bin + 1) * width, distinct.length) - 1]),
    counts: new Float64Array(lows.length),
    sums: new Float64Array(lows.length),
  };
}
