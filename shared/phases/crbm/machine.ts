import { type Float32Matrix, Float32Workspace } from '../../numerics/float32-workspace';
import type { Random } from '../../numerics/random';
import type { Crbm } from '../base/model';
import { blankLike, piecesOf, type Series } from '../base/series';
import { type Examples, mapParts } from './crbm';

type Parts = Readonly<Record<keyof Crbm, Float32Matrix>>;

export interface GradientSettings {
  readonly rate: number;
  readonly momentum: number;
  /** The k of CD-k. */
  readonly gibbsSteps: number;
}

const PART_NAMES = ['weights', 'toHidden', 'toVisible'] as const;
const MEAN_FIELD_STEPS = 5;

/** A CRBM laid out for the SIMD kernels, with room for one batch of examples. */
export class CrbmMachine {
  private readonly space = new Float32Workspace();
  private readonly parameters: Parts;
  private readonly velocities: Parts;
  private readonly gradients: Parts;
  private readonly transposedWeights: Float32Matrix;
  private readonly modelTerm: Float32Matrix;
  /** batch × (1 + context), with ones in the first column. */
  private readonly context: Float32Matrix;
  private readonly visible: Readonly<Record<'bias' | 'data' | 'model', Float32Matrix>>;
  private readonly hidden: Readonly<Record<'bias' | 'data' | 'model', Float32Matrix>>;

  constructor(
    crbm: Crbm,
    private readonly batchSize: number,
  ) {
    const { space } = this;
    const parts = (): Parts => mapParts(crbm, (table) => space.matrix(table.length, table[0].length));
    const layer = (units: number): CrbmMachine['visible'] => ({
      bias: space.matrix(batchSize, units),
      data: space.matrix(batchSize, units),
      model: space.matrix(batchSize, units),
    });
    [this.parameters, this.velocities, this.gradients] = [parts(), parts(), parts()];
    const { rows: visible, columns: hidden } = this.parameters.weights;
    this.transposedWeights = space.matrix(hidden, visible);
    this.modelTerm = space.matrix(visible, hidden);
    this.context = space.matrix(batchSize, crbm.toHidden.length);
    [this.visible, this.hidden] = [layer(visible), layer(hidden)];
    this.restore(crbm);
  }

  restore(crbm: Crbm, velocities?: Crbm): void {
    for (const name of PART_NAMES) {
      this.space.write(this.parameters[name], crbm[name]);
      if (velocities) this.space.write(this.velocities[name], velocities[name]);
    }
    this.space.transpose(this.transposedWeights, this.parameters.weights);
  }

  save(): { readonly crbm: Crbm; readonly velocities: Crbm } {
    const read = (matrix: Float32Matrix): number[][] => this.space.read(matrix);
    return { crbm: mapParts(this.parameters, read), velocities: mapParts(this.velocities, read) };
  }

  /** One step of contrastive divergence for each whole batch of the examples, in their order. */
  learn(examples: Examples, { rate, momentum, gibbsSteps }: GradientSettings, random: Random): void {
    const { space, parameters, velocities, gradients } = this;
    for (let first = 0; first + this.batchSize <= examples.offsets.length; first += this.batchSize) {
      this.load(examples, first);
      this.contrast(gibbsSteps, random);
      for (const name of PART_NAMES) {
        space.combine(velocities[name], momentum, velocities[name], rate / this.batchSize, gradients[name]);
        space.combine(parameters[name], 1, parameters[name], 1, velocities[name]);
      }
      space.transpose(this.transposedWeights, parameters.weights);
    }
  }

  /** For each example, the probability that each hidden unit is on. */
  encode(examples: Examples): Series {
    return this.collect(examples, this.hidden.data, () => this.infer(this.hidden.data, this.visible.data));
  }

  /** Each example's visible values, after a trip to the hidden units and back. */
  reconstruct(examples: Examples): Series {
    return this.collect(examples, this.visible.model, () => this.settle(this.visible.data, 1));
  }

  /** Each example's visible values as expected from its context alone, by mean field. */
  predict(examples: Examples): Series {
    return this.collect(examples, this.visible.model, () => this.settle(this.visible.bias, MEAN_FIELD_STEPS));
  }

  private collect(examples: Examples, result: Float32Matrix, compute: () => void): Series {
    const all = { from: 0, to: examples.offsets.length };
    const { columns, stride } = result;
    const collected = blankLike({ width: 0, values: examples.values, runs: [all] }, columns);
    const view = this.space.view(result);
    for (const { from, to } of piecesOf(all, this.batchSize)) {
      this.load(examples, from);
      compute();
      for (let row = 0; row < to - from; row++) {
        for (let unit = 0; unit < columns; unit++)
          collected.values[(from + row) * columns + unit] = view[row * stride + unit];
      }
    }
    return collected;
  }

  /** Takes a batch from `first` on, and works out the biases that its contexts give. */
  private load({ values, offsets }: Examples, first: number): void {
    const { space, context, visible } = this;
    const [contexts, data] = [space.view(context), space.view(visible.data)];
    const { columns, stride } = visible.data;
    for (let row = 0; row < Math.min(this.batchSize, offsets.length - first); row++) {
      const contextEnd = offsets[first + row] + context.columns - 1;
      contexts[row * context.stride] = 1;
      contexts.set(values.subarray(offsets[first + row], contextEnd), row * context.stride + 1);
      for (let unit = 0; unit < columns; unit++) data[row * stride + unit] = values[contextEnd + unit];
    }
    space.multiply(this.hidden.bias, context, this.parameters.toHidden);
    space.multiply(visible.bias, context, this.parameters.toVisible);
  }

  private infer(hidden: Float32Matrix, visible: Float32Matrix): void {
    this.space.multiply(hidden, visible, this.parameters.weights, this.hidden.bias);
    this.space.sigmoid(hidden);
  }

  private settle(start: Float32Matrix, steps: number): void {
    const { space, hidden, visible } = this;
    for (let step = 0; step < steps; step++) {
      this.infer(hidden.model, step === 0 ? start : visible.model);
      space.multiply(visible.model, hidden.model, this.transposedWeights, visible.bias);
    }
  }

  /** The gradients, summed over the batch. As is usual, the chain takes the visible units' means without their noise. */
  private contrast(gibbsSteps: number, random: Random): void {
    const { space, hidden, visible, gradients } = this;
    this.infer(hidden.data, visible.data);
    for (let step = 0; step < gibbsSteps; step++) {
      space.sampleBernoulli(hidden.model, step === 0 ? hidden.data : hidden.model, random);
      space.multiply(visible.model, hidden.model, this.transposedWeights, visible.bias);
      this.infer(hidden.model, visible.model);
    }
    space.multiplyTransposed(gradients.weights, visible.data, hidden.data);
    space.multiplyTransposed(this.modelTerm, visible.model, hidden.model);
    space.combine(gradients.weights, 1, gradients.weights, -1, this.modelTerm);
    // Both terms of a context gradient share the context, so one product serves.
    space.combine(hidden.model, 1, hidden.data, -1, hidden.model);
    space.combine(visible.model, 1, visible.data, -1, visible.model);
    space.multiplyTransposed(gradients.toHidden, this.context, hidden.model);
    space.multiplyTransposed(gradients.toVisible, this.context, visible.model);
  }
}
