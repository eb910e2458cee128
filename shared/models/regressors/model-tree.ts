import { type Line, lineAt } from '../../numerics/least-squares';
import { clamp, extent } from '../../numerics/statistics';
import { dot, indexesBelow } from '../../numerics/vectors';
import { featuresOf } from '../../space/encoding';
import { type Dataset, lineThrough, subsetOf } from '../data/observations';
import type { Regressor } from './regressor';
import { divide, growPartition, leafFor, type Partition, type Tree } from './tree';

export const linear: Regressor<Line> = {
  fit: (data) => lineThrough(data).line,
  load: (line, columns) => ({ means: (rows) => rows.map((row) => lineAt(line, featuresOf(columns, row))) }),
};

/** A line through few samples can be steep, so it is held near the values that they had. */
export interface BoundedLine {
  readonly line: Line;
  readonly low: number;
  readonly high: number;
}

/** How far a line may go beyond its region's values, as a fraction of their range. */
const REACH = 0.25;

/** The paper's model: a fresh tree by Equation 1, with a line in each region. */
export const modelTree: Regressor<Tree<BoundedLine>> = {
  fit(data) {
    const partition = growPartition({ ...data, targets: [data.targets] });
    return fitRegions(data, partition, indexesBelow(data.rows.length)).tree;
  },
  load: (tree, columns) => ({
    means: (rows) =>
      rows.map((row) => {
        const { line, low, high } = leafFor(tree, row);
        return clamp(lineAt(line, featuresOf(columns, row)), low, high);
      }),
  }),
};

/** Keeps a split only if it lowers the leave-one-out error. */
function fitRegions(data: Dataset, node: Partition, members: number[]): { tree: Tree<BoundedLine>; error: number } {
  const region = subsetOf(data, members);
  const { line, heldOutResiduals } = lineThrough(region);
  const [low, high] = extent(region.targets);
  const reach = REACH * (high - low);
  const unsplit = {
    tree: { leaf: { line, low: low - reach, high: high + reach } },
    error: dot(heldOutResiduals, heldOutResiduals),
  };
  if ('leaf' in node) return unsplit;

  const sides = divide(node.split, data.rows, members);
  const [yes, no] = [fitRegions(data, node.yes, sides[0]), fitRegions(data, node.no, sides[1])];
  const error = yes.error + no.error;
  return error < unsplit.error ? { tree: { split: node.split, yes: yes.tree, no: no.tree }, error } : unsplit;
}
