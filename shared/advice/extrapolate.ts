import { Growth } from '../models/growth';
import { type Belief, beliefOf, boundsOf, type Model, type Predictor } from '../models/model';
import { predictorOf } from '../models/predictor';
import { clamp } from '../numerics/statistics';
import { itemsAt } from '../numerics/vectors';
import { type Configuration, describeConfiguration } from '../space/dimension';
import type { Estimate, Extrapolation, FindingWarning } from '../study/findings';
import { type Edge, MeasuredRange } from './measured-range';

export const EXTRAPOLATION_CAVEAT =
  'A scaling law cannot foresee a limit that no sample reached, such as full memory. Measure there before you rely on it.';

/** `subject` is what changes those values. */
export function unvariedWarning(subject: string, onlyMeasuredAt: Configuration): FindingWarning {
  const message = `Everything ran with ${describeConfiguration(onlyMeasuredAt)}, so what is said of ${subject} is a guess. Measure other values first.`;
  return { kind: 'never-varied', message };
}

/** A predictor that also answers beyond the samples: what the model says at their edge, and the growth from there. */
export class Extrapolator implements Predictor {
  readonly range: MeasuredRange;
  private readonly within: Predictor;
  private readonly growths = new Map<string, Growth>();
  private readonly edges = new WeakMap<Configuration, Edge | undefined>();

  constructor(private readonly model: Model) {
    this.range = new MeasuredRange(model);
    this.within = predictorOf(model);
  }

  /** What to add to a result about the configuration. Empty when it is not beyond the samples. */
  markOf(configuration: Configuration): Extrapolation {
    const edge = this.edgeOf(configuration);
    const onlyMeasuredAt = this.range.unvariedIn(configuration);
    return { ...(edge && { extrapolated: true, extrapolatedFrom: edge }), ...(onlyMeasuredAt && { onlyMeasuredAt }) };
  }

  isBeyond(configuration: Configuration): boolean {
    return this.edgeOf(configuration) !== undefined;
  }

  believe(metric: string, configurations: readonly Configuration[]): Belief[] {
    const anchors = configurations.map((configuration) => this.anchorOf(configuration));
    const beliefs = this.within.believe(metric, anchors);
    const bounds = boundsOf(this.model, metric);
    for (const dimension of this.model.space.dimensions) {
      const { name } = dimension;
      for (const side of ['below', 'above'] as const) {
        const rows = configurations.flatMap(({ [name]: value }, row) =>
          (side === 'above' ? value > anchors[row][name] : value < anchors[row][name]) ? [row] : [],
        );
        if (rows.length === 0) continue;
        const key = JSON.stringify([metric, name, side]);
        const growth = this.growths.get(key) ?? new Growth(this.model, metric, dimension, side);
        this.growths.set(key, growth);
        const values = rows.map((row) => configurations[row][name] as number);
        for (const [index, { change, variance }] of growth.steps(itemsAt(anchors, rows), values).entries()) {
          const { scale, mean, deviation, noise } = beliefs[rows[index]];
          const grown = beliefOf(scale, mean + change, Math.sqrt(deviation ** 2 + variance), noise);
          const [low, value, high] = [grown.low, grown.value, grown.high].map((each) => clamp(each, ...bounds));
          beliefs[rows[index]] = { ...grown, low, value, high };
        }
      }
    }
    return beliefs;
  }

  predict(metric: string, configurations: readonly Configuration[]): Estimate[] {
    const beyond = configurations.filter((configuration) => this.isBeyond(configuration));
    const beliefs = new Map(this.believe(metric, beyond).map((belief, index) => [beyond[index], belief]));
    return this.within.predict(metric, configurations).map((estimate, row) => {
      const { value, low, high } = beliefs.get(configurations[row]) ?? estimate;
      return { value, low, high };
    });
  }

  smoothed(metric: string, configurations: readonly Configuration[]): number[] {
    return this.believe(metric, configurations).map(({ value }) => value);
  }

  /** Nothing is known of failures beyond a dimension's range, so this is the chance at its end. */
  feasibility(configurations: readonly Configuration[]): number[] {
    return this.within.feasibility(configurations.map((configuration) => this.range.clamped(configuration)));
  }

  private anchorOf(configuration: Configuration): Configuration {
    return { ...configuration, ...this.edgeOf(configuration) };
  }

  private edgeOf(configuration: Configuration): Edge | undefined {
    if (!this.edges.has(configuration)) this.edges.set(configuration, this.range.edgeOf(configuration));
    return this.edges.get(configuration);
  }
}
