import type { Model, Predictor } from '../models/model';
import { predictorOf } from '../models/predictor';
import { type Configuration, configurationKey } from '../space/dimension';
import { Space } from '../space/space';
import type { Metric } from '../study/study';
import { refinedBeliefs } from './refine';
import { groupSamples, type SampleGroup } from './sample-groups';

/** A configuration that is less likely than this to end `ok` is left out of what is said about the space. */
const LEAST_FEASIBILITY = 0.8;

export interface Loss {
  readonly configuration: Configuration;
  readonly loss: number;
}

/** A model with its space and its samples by configuration, which is what advice and findings are drawn from. */
export class ModelledSpace {
  readonly space: Space;
  readonly sampleGroups: ReadonlyMap<string, SampleGroup>;

  constructor(
    readonly model: Model,
    readonly predictor: Predictor = predictorOf(model),
  ) {
    const deployed = model.samples.map(({ configuration }) => configuration);
    this.space = new Space(model.space, deployed);
    this.sampleGroups = groupSamples(model.samples);
  }

  /** Undefined for a configuration that was never deployed. */
  groupAt(configuration: Configuration): SampleGroup | undefined {
    return this.sampleGroups.get(configurationKey(configuration));
  }

  /** For each configuration, whether it ran or is expected to. */
  runs(configurations: readonly Configuration[]): boolean[] {
    return this.predictor.feasibility(configurations).map((feasibility, index) => {
      const group = this.groupAt(configurations[index]);
      return !group?.hasFailed && (Boolean(group?.ok.length) || feasibility >= LEAST_FEASIBILITY);
    });
  }

  /** The estimated metric, signed so that lower is better, and infinite where a configuration was cut off or is not expected to run. */
  lossesIn({ name, better }: Metric, configurations: readonly Configuration[]): Loss[] {
    const runs = this.runs(configurations);
    const ran = configurations.filter((configuration) => this.groupAt(configuration)?.ok.length);
    const refined = new Map(refinedBeliefs(this, name, ran).map(({ value }, index) => [ran[index], value]));
    return this.predictor.smoothed(name, configurations).map((smoothed, index) => {
      const configuration = configurations[index];
      const value = refined.get(configuration) ?? smoothed;
      const mayBeBest = runs[index] && !this.groupAt(configuration)?.isCutOff;
      return { configuration, loss: mayBeBest ? (better === 'lower' ? value : -value) : Number.POSITIVE_INFINITY };
    });
  }
}
