import type { Row } from '../space/encoding';
import { aNumber, dependent, objectWith, type Shape } from './shape';

/** A test on one column: a threshold for a number, or one value of a category. */
export type Split =
  { readonly column: number; readonly atMost: number } | { readonly column: number; readonly equals: number };

export type Tree<Leaf> =
  { readonly leaf: Leaf } | { readonly split: Split; readonly yes: Tree<Leaf>; readonly no: Tree<Leaf> };

export function passes(split: Split, row: Row): boolean {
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

export function treeOf(leaf: Shape): Shape {
  const split = dependent((value) =>
    objectWith({ column: aNumber, ['atMost' in value ? 'atMost' : 'equals']: aNumber }),
  );
  const tree: Shape = dependent((value) => objectWith('split' in value ? { split, yes: tree, no: tree } : { leaf }));
  return tree;
}
