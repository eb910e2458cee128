import type { Model, Predictor } from '../models/model';
import { predictorOf } from '../models/predictor';
import { type Configuration, configurationKey } from '../space/dimension';
import { Space } from '../space/space';
import type { Metric } from '../study/study';
import { groupSamples, type SampleGroup } from './sample-groups';
import { type SearchOptions, searchSpace } from './search';

/** A configuration that is less likely than this to end `ok` is left out of what is said about the space. */
const LEAST_FEASIBILITY = 0.8;

interface Ranking<Result> extends Pick<SearchOptions<Result>, 'compare' | 'parentsAmong'> {
  /** `loss` is the smoothed metric, signed so that lower is better, and infinite where it is not expected to run. */
  resultOf(configuration: Configuration, loss: number): Result;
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

  search<Result>(metric: Metric, given: Configuration, { resultOf, ...ranking }: Ranking<Result>): Result[] {
    const sign = metric.better === 'lower' ? 1 : -1;
    return searchSpace({
      ...ranking,
      space: this.space,
      given,
      starts: [...this.sampleGroups.values()].map(({ configuration }) => configuration),
      evaluate: (configurations) => {
        const runs = this.runs(configurations);
        return this.predictor
          .smoothed(metric.name, configurations)
          .map((value, index) =>
            resultOf(configurations[index], runs[index] ? sign * value : Number.POSITIVE_INFINITY),
          );
      },
    });
  }
}
