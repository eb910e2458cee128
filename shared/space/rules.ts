import { type Bounder, bounderOf, compileBounds, mayBeFalse, mayBeTrue } from './bounds';
import type { Box } from './box';
import { type Dimension, INACTIVE, isNumeric } from './dimension';
import { nodesOf, parseExpression } from './expression';

/** A limit on a search that is the same on every machine. A unit is about one node of an expression, evaluated once. */
export class Work {
  constructor(private left: number) {}

  get isSpent(): boolean {
    return this.left <= 0;
  }

  spend(units: number): void {
    this.left -= units;
  }
}

/** Something that every valid point meets, in a form that can judge a whole box at once. */
export interface SpaceRule {
  readonly axes: readonly number[];
  /** The axes that it divides by. A multiple is easy to find and a divisor is not, so these get their levels first. */
  readonly divisors: readonly number[];
  /** Its axes that are categories. Bounds say nothing about one until it has a single value. */
  readonly categories: readonly number[];
  /** The work of one `holdsIn`. */
  readonly work: number;
  /** True when every point of the box meets it, and false when none does. It always decides a single point. */
  holdsIn(box: Box): boolean | undefined;
}

/** A constraint that depends on an inactive dimension does not apply. */
export function constraintRule(dimensions: readonly Dimension[], source: string): SpaceRule {
  const { axes, boundsIn, ...facts } = compile(dimensions, source);
  const holdsIn = (box: Box): boolean | undefined => {
    const bounds = boundsIn(box);
    if (!mayBeFalse(bounds)) return true;
    return mayBeTrue(bounds) || bounds.mayLack ? undefined : false;
  };
  // A constraint that names no dimension must still belong to one, or no search would look at it.
  return { ...facts, axes: axes.length > 0 ? axes : [0], holdsIn };
}

/** A dimension with `when` is active exactly where that is true. */
export function conditionRules(dimensions: readonly Dimension[]): SpaceRule[] {
  return dimensions.flatMap(({ when }, axis) => {
    if (when === undefined) return [];
    const { axes, boundsIn, ...facts } = compile(dimensions, when);
    const holdsIn = (box: Box): boolean | undefined => {
      const { low, high } = box[axis];
      if (low === INACTIVE && high > INACTIVE) return undefined;
      const bounds = boundsIn(box);
      if (mayBeTrue(bounds) && (mayBeFalse(bounds) || bounds.mayLack)) return undefined;
      return mayBeTrue(bounds) === (low !== INACTIVE);
    };
    return [{ ...facts, axes: [...axes, axis], holdsIn }];
  });
}

/** The levels that a box leaves out, as rules, so that a search deals only in unbroken intervals. */
export function exclusionRules(box: Box): SpaceRule[] {
  return box.flatMap(({ excluded = [] }, axis) =>
    excluded.map((level) => {
      const holdsIn = ({ [axis]: { low, high } }: Box): boolean | undefined =>
        level < low || level > high || (low === high ? false : undefined);
      return { axes: [axis], divisors: [], categories: [], work: 1, holdsIn };
    }),
  );
}

function compile(
  dimensions: readonly Dimension[],
  source: string,
): Omit<SpaceRule, 'holdsIn'> & { readonly boundsIn: Bounder<Box> } {
  const { syntax, names, size } = parseExpression(source);
  const axes = names.map((name) => dimensions.findIndex((dimension) => dimension.name === name));
  const axisOf = (name: string): number => axes[names.indexOf(name)];
  const bounders = axes.map((axis) => bounderOf(dimensions[axis], axis));
  const boundsIn = compileBounds(syntax, (name) => bounders[names.indexOf(name)]);
  const divisors = nodesOf(syntax)
    .flatMap((node) => (node.kind === 'arithmetic' && node.operator === '%' ? nodesOf(node.operands[1]) : []))
    .flatMap((node) => (node.kind === 'name' ? [axisOf(node.name)] : []));
  const categories = axes.filter((axis) => !isNumeric(dimensions[axis]));
  return { axes, divisors: [...new Set(divisors)], categories, work: size, boundsIn };
}
