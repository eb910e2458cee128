import { InputError } from '../errors';
import { fixedValues, type Model } from '../models/model';
import { clamp, sum } from '../numerics/statistics';
import { evenlyChosen } from '../numerics/vectors';
import { type Configuration, isNumeric, rangeOf, valueIn } from '../space/dimension';
import { type Expression, parseExpression } from '../space/expression';

/** By dimension, the measured number from which an extrapolation starts. */
export type Edge = Readonly<Record<string, number>>;

/** Bounds the time that finding an edge takes. */
const MOST_TRIED = 50;

interface Axis {
  readonly name: string;
  /** Of the dimension, as the study declared it. */
  readonly range: readonly [number, number];
  /** The values that ran, ascending. */
  readonly ran: readonly number[];
}

/** Tells where a model's samples end: at the range of a dimension, or at a constraint. */
export class MeasuredRange {
  private readonly axes: readonly Axis[];
  private readonly constraints: readonly Expression[];
  private readonly ran: readonly Configuration[];
  private readonly fixed: Configuration;

  constructor({ space, samples }: Model) {
    const ran = samples.filter(({ status }) => status === 'ok').map(({ configuration }) => configuration);
    this.ran = evenlyChosen(ran, MOST_TRIED);
    this.fixed = fixedValues(space.dimensions, samples);
    this.constraints = space.constraints.map(parseExpression);
    this.axes = space.dimensions.filter(isNumeric).map((dimension) => {
      const values = new Set(ran.map((configuration) => valueIn(configuration, dimension.name)));
      const numbers = [...values].filter((value) => typeof value === 'number').sort((left, right) => left - right);
      return { name: dimension.name, range: rangeOf(dimension), ran: evenlyChosen(numbers, MOST_TRIED) };
    });
  }

  /** Whether the samples can show how a metric follows the dimension. */
  canScale(name: string): boolean {
    return this.axes.some((axis) => axis.name === name && axis.ran.length > 1);
  }

  /** Undefined when the configuration is not beyond the samples. Throws an InputError when nothing leads there. */
  edgeOf(configuration: Configuration): Edge | undefined {
    const outside = this.outsideIn(configuration).map(({ name, ran }) => {
      const value = configuration[name] as number;
      if (ran.length > 1) return [name, clamp(value, ran[0], ran[ran.length - 1])] as const;
      const seen = ran.length === 0 ? `nothing ran with "${name}"` : `everything ran with ${name}=${ran[0]}`;
      throw new InputError(
        `${name}=${value} cannot be extrapolated, since ${seen}. Measure three values of it or more.`,
      );
    });
    const inRange = Object.fromEntries(outside);
    const edge = { ...inRange, ...this.backWithinConstraints({ ...configuration, ...inRange }) };
    const moved = Object.entries(edge).filter(([name, value]) => value !== configuration[name]);
    return moved.length > 0 ? Object.fromEntries(moved) : undefined;
  }

  /** The one value that ran, of each dimension that has another here. Undefined when there is none. */
  unvariedIn(configuration: Configuration): Configuration | undefined {
    const changed = Object.entries(this.fixed).filter(
      ([name, value]) => (valueIn(configuration, name) ?? value) !== value,
    );
    return changed.length > 0 ? Object.fromEntries(changed) : undefined;
  }

  /** With each number held within the range of its dimension. */
  clamped(configuration: Configuration): Configuration {
    const ends = this.outsideIn(configuration).map(({ name, range }) => [
      name,
      clamp(configuration[name] as number, ...range),
    ]);
    return { ...configuration, ...Object.fromEntries(ends) };
  }

  brokenBy(configuration: Configuration): Expression[] {
    return this.constraints.filter(({ evaluate }) => evaluate((name) => valueIn(configuration, name)) === false);
  }

  private outsideIn(configuration: Configuration): Axis[] {
    return this.axes.filter(({ name, range: [low, high] }) => {
      const value = valueIn(configuration, name);
      return typeof value === 'number' && (value < low || value > high);
    });
  }

  /** The shortest move to measured values that the constraints allow: of one dimension, or else to a sample's. */
  private backWithinConstraints(configuration: Configuration): Edge | undefined {
    const named = this.brokenBy(configuration).flatMap(({ names }) => names);
    const axes = this.axes.filter(
      ({ name }) => named.includes(name) && this.canScale(name) && valueIn(configuration, name) !== undefined,
    );
    if (axes.length === 0) return undefined;
    const isAllowed = (move: Edge): boolean => this.brokenBy({ ...configuration, ...move }).length === 0;
    const alongOne = axes.map(({ name, ran }) => ran.map((value) => ({ [name]: value })).filter(isAllowed));
    // A gap, such as the odd numbers, has samples on both sides.
    const isGap = axes.some(
      ({ name }, index) => new Set(alongOne[index].map((move) => move[name] < Number(configuration[name]))).size > 1,
    );
    if (isGap) return undefined;
    const toSamples = (): Edge[] =>
      this.ran
        .map(
          (sample) => Object.fromEntries(axes.map(({ name }) => [name, sample[name] ?? configuration[name]])) as Edge,
        )
        .filter(isAllowed);
    const lengthOf = (move: Edge): number =>
      sum(
        axes.map(({ name, ran }) => {
          const from = configuration[name] as number;
          return Math.abs((move[name] ?? from) - from) / (ran[ran.length - 1] - ran[0]);
        }),
      );
    const moves = alongOne.some(({ length }) => length > 0) ? alongOne.flat() : toSamples();
    return moves.sort((left, right) => lengthOf(left) - lengthOf(right))[0];
  }
}
