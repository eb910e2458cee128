import { LeastSquares } from '../../numerics/least-squares';
import { mean } from '../../numerics/statistics';
import { indexesBelow } from '../../numerics/vectors';
import type { Row } from '../../space/encoding';
import { type EncodedColumn, featuresOf } from '../../space/encoding';

/** A test on one column: a threshold for a number, or one value of a category. */
export type Split =
  { readonly column: number; readonly atMost: number } | { readonly column: number; readonly equals: number };

export type Tree<Leaf> =
  { readonly leaf: Leaf } | { readonly split: Split; readonly yes: Tree<Leaf>; readonly no: Tree<Leaf> };

function passes(split: Split, row: Row): boolean {
  return 'atMost' in split ? row[split.column] <= split.atMost : row[split.column] === split.equals;
}

export function leafFor<Leaf>(tree: Tree<Leaf>, row: Row): Leaf {
  let node = tree;
  while ('split' in node) node = passes(node.split, row) ? node.yes : node.no;
  return node.leaf;
}

/** The `members`, which index `rows`, that pass the split, and those that do not. */
export function divide(split: Split, rows: readonly Row[], members: readonly number[]): [number[], number[]] {
  const sides: [number[], number[]] = [[], []];
  for (const member of members) sides[passes(split, rows[member]) ? 0 : 1].push(member);
  return sides;
}

/** A tree whose leaves are regions, and hold nothing. */
export type Partition = Tree<null>;

export const WHOLE_SPACE: Partition = { leaf: null };

export interface PartitionData {
  readonly columns: readonly EncodedColumn[];
  readonly rows: readonly Row[];
  /** For each metric, a value for each row. Equation 1 is averaged over them. */
  readonly targets: readonly (readonly number[])[];
}

export interface PartitionLimits {
  /**
   * The fewest samples on each side of a split: by default, two more than the features.
   * The paper has no such limit, and without one Equation 1 rewards regions so small that a line fits them exactly.
   */
  readonly minSide?: number;
  /** How many more times a region may be split. */
  readonly maxDepth?: number;
}

const MAX_DEPTH = 24;
/** The most thresholds of one dimension that are tried, since each takes two least-squares fits. */
const MAX_THRESHOLDS = 32;
/** A split must raise the score by more than rounding could. */
const MIN_GAIN = 1e-6;

/** Algorithm 2: splits each region of `tree` where Equation 1 scores best, and again, down to `maxDepth`. */
export function growPartition(data: PartitionData, limits: PartitionLimits = {}, tree = WHOLE_SPACE): Partition {
  if (data.rows.length === 0) return tree;
  const search = new SplitSearch(data, limits.minSide);
  const grow = (node: Partition, members: readonly number[], depthLeft: number): Partition => {
    const isNew = 'leaf' in node;
    const split = isNew ? depthLeft > 0 && search.bestSplit(members) : node.split;
    if (!split) return node;
    const [yes, no] = divide(split, data.rows, members);
    return isNew
      ? { split, yes: grow(node, yes, depthLeft - 1), no: grow(node, no, depthLeft - 1) }
      : { split, yes: grow(node.yes, yes, depthLeft), no: grow(node.no, no, depthLeft) };
  };
  return grow(tree, indexesBelow(data.rows.length), limits.maxDepth ?? MAX_DEPTH);
}

export interface ScoredSplit {
  readonly split: Split;
  readonly score: number;
}

class SplitSearch {
  private readonly featureCount: number;
  private readonly minSide: number;
  /** For each row: its features, then its targets, which are centred to keep the running sums precise. */
  private readonly values: readonly (readonly number[])[];

  constructor(
    private readonly data: PartitionData,
    minSide: number | undefined,
  ) {
    const centres = data.targets.map(mean);
    this.values = data.rows.map((row, index) => [
      ...featuresOf(data.columns, row),
      ...data.targets.map((target, metric) => target[index] - centres[metric]),
    ]);
    this.featureCount = this.values[0].length - centres.length;
    this.minSide = minSide ?? this.featureCount + 2;
  }

  /** Undefined when no split does better than one line through the whole region. */
  bestSplit(members: readonly number[]): Split | undefined {
    if (members.length < 2 * this.minSide) return undefined;
    let best: Split | undefined;
    let bestScore = this.rSquared(this.squaresOf(members)) + MIN_GAIN;
    for (const [column, { kind }] of this.data.columns.entries()) {
      const options = kind === 'number' ? this.thresholds(column, members) : this.categories(column, members);
      for (const { split, score } of options) {
        if (score > bestScore) [best, bestScore] = [split, score];
      }
    }
    return best;
  }

  private *thresholds(column: number, members: readonly number[]): Generator<ScoredSplit> {
    const { rows } = this.data;
    const sorted = members.toSorted((left, right) => rows[left][column] - rows[right][column]);
    const [below, above] = [this.squaresOf([]), this.squaresOf(members)];
    let nextCount = this.minSide;
    for (let count = 1; count <= sorted.length - this.minSide; count++) {
      below.add(this.values[sorted[count - 1]]);
      above.add(this.values[sorted[count - 1]], -1);
      const [last, next] = [rows[sorted[count - 1]][column], rows[sorted[count]][column]];
      if (count < nextCount || last === next) continue;
      nextCount = count + sorted.length / MAX_THRESHOLDS;
      yield { split: { column, atMost: (last + next) / 2 }, score: this.score(below, above, count / sorted.length) };
    }
  }

  private *categories(column: number, members: readonly number[]): Generator<ScoredSplit> {
    for (const equals of new Set(members.map((member) => this.data.rows[member][column]))) {
      const split = { column, equals };
      const [yes, no] = divide(split, this.data.rows, members);
      if (Math.min(yes.length, no.length) < this.minSide) continue;
      yield { split, score: this.score(this.squaresOf(yes), this.squaresOf(no), yes.length / members.length) };
    }
  }

  /** Equation 1. */
  private score(yes: LeastSquares, no: LeastSquares, yesShare: number): number {
    return yesShare * this.rSquared(yes) + (1 - yesShare) * this.rSquared(no);
  }

  private rSquared(squares: LeastSquares): number {
    return mean(this.data.targets.map((_, target) => squares.rSquared(target)));
  }

  private squaresOf(members: readonly number[]): LeastSquares {
    const squares = new LeastSquares(this.featureCount, this.data.targets.length);
    for (const member of members) squares.add(this.values[member]);
    return squares;
  }
}
