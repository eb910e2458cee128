import { readConfiguration } from '../../../advice/configuration';
import type { Model } from '../../../models/model';
import { clamp } from '../../../numerics/statistics';
import { indexOfLargest } from '../../../numerics/vectors';
import { type Configuration, type Dimension, levelCount, type Value, valueAt, valueIn } from '../../../space/dimension';
import { type Expression, parseExpression } from '../../../space/expression';

/**
 * A place in the space, from which charts vary one or two dimensions. It keeps a value for inactive dimensions too,
 * for when a change makes them active.
 */
export class Slice {
  /** Without the inactive dimensions. */
  readonly configuration: Configuration;

  private constructor(
    private readonly model: Model,
    private readonly constraints: readonly Expression[],
    readonly values: Configuration,
  ) {
    this.configuration = readConfiguration(model.space.dimensions, values);
  }

  /** A value that is missing or outside the space, as a reused sample's may be, gives way to one inside. */
  static at(model: Model, configuration: Configuration): Slice {
    const { dimensions, constraints } = model.space;
    const values = dimensions.map((each) => [each.name, within(each, valueIn(configuration, each.name))]);
    return new Slice(model, constraints.map(parseExpression), Object.fromEntries(values));
  }

  with({ name }: Dimension, value: Value): Slice {
    return new Slice(this.model, this.constraints, { ...this.values, [name]: value });
  }

  has({ name }: Dimension): boolean {
    return Object.hasOwn(this.configuration, name);
  }

  brokenConstraints(): string[] {
    return this.constraints
      .filter(({ evaluate }) => evaluate((name) => valueIn(this.configuration, name)) === false)
      .map(({ source }) => source);
  }

  /** This, if the dimensions are all active here; else the most similar sample in which they are, if there is one. */
  having(dimensions: readonly Dimension[]): Slice | undefined {
    if (dimensions.every((dimension) => this.has(dimension))) return this;
    const candidates = this.model.samples
      .map(({ configuration }) => configuration)
      .filter((configuration) => dimensions.every(({ name }) => Object.hasOwn(configuration, name)));
    const likeness = candidates.map(
      (candidate) => Object.entries(candidate).filter(([name, value]) => this.values[name] === value).length,
    );
    return candidates.length > 0 ? Slice.at(this.model, candidates[indexOfLargest(likeness)]) : undefined;
  }
}

function within(dimension: Dimension, value: Value | undefined): Value {
  const [first, last] = [valueAt(dimension, 0), valueAt(dimension, levelCount(dimension) - 1)];
  if (value === undefined) return first;
  if (dimension.kind === 'categories') return dimension.values.includes(value) ? value : first;
  return typeof value === 'number' ? clamp(value, Number(first), Number(last)) : first;
}
