import { InputError } from '../errors';
import type { Model } from '../models/model';
import { extent } from '../numerics/statistics';
import { type Configuration, configurationKey } from '../space/dimension';
import { boundsOn, WALL_TIME } from '../study/cutoff';
import type { Estimate, Extrapolation } from '../study/findings';
import { Extrapolator } from './extrapolate';
import { type Knowledge, refinedBeliefs } from './refine';
import { groupSamples } from './sample-groups';

export interface Prediction extends Extrapolation {
  readonly configuration: Configuration;
  /** By metric, with the 90% interval of what a deployment would measure. */
  readonly metrics: Readonly<Record<string, Estimate>>;
  /** The chance that a deployment ends `ok`. */
  readonly feasibility: number;
  /** Present when the configuration is outside the space, where no sample can have checked the model. */
  readonly brokenConstraints?: readonly string[];
  /** Present when it may be as slow as runs that were cut off, so that `wall_s` may be far above its interval. */
  readonly isBeyondCutoff?: true;
}

/** In the order of the configurations, which come from `readConfiguration`. Those beyond the samples are extrapolated. */
export function predict(model: Model, configurations: readonly Configuration[]): Prediction[] {
  requireMeasurements(model);
  const predictor = new Extrapolator(model);
  const knowledge = { model, predictor, sampleGroups: groupSamples(model.samples) };
  const columns = model.metrics.map(({ name }) => ({
    name,
    estimates: predictMetric(knowledge, name, configurations),
  }));
  const [leastBound] = extent(boundsOn(WALL_TIME, model.samples).map(({ timeoutSeconds }) => timeoutSeconds));
  const times = columns.find(({ name }) => name === WALL_TIME)?.estimates;
  return predictor.feasibility(configurations).map((feasibility, row) => {
    const configuration = configurations[row];
    const broken = predictor.range.brokenBy(configuration);
    const hasRun = Boolean(knowledge.sampleGroups.get(configurationKey(configuration))?.ok.length);
    return {
      configuration,
      metrics: Object.fromEntries(columns.map(({ name, estimates }) => [name, estimates[row]])),
      feasibility,
      ...predictor.markOf(configuration),
      ...(times && !hasRun && times[row].high >= leastBound && { isBeyondCutoff: true }),
      ...(broken.length > 0 && { brokenConstraints: broken.map(({ source }) => source) }),
    };
  });
}

/** A configuration that has run gets its measured value, and the interval that advice gives it. */
export function predictMetric(
  knowledge: Knowledge,
  metric: string,
  configurations: readonly Configuration[],
): Estimate[] {
  const { predictor, sampleGroups } = knowledge;
  const ran = configurations.filter((each) => sampleGroups.get(configurationKey(each))?.ok.length);
  const beliefs = new Map(refinedBeliefs(knowledge, metric, ran).map((belief, index) => [ran[index], belief]));
  return predictor.predict(metric, configurations).map(({ value, ...interval }, row) => {
    const { low, high } = beliefs.get(configurations[row]) ?? interval;
    return { value, low: Math.min(low, value), high: Math.max(high, value) };
  });
}

export function requireMeasurements(model: Model): void {
  if (model.samples.some(({ status }) => status === 'ok')) return;
  throw new InputError(
    `the model of "${model.name}" is empty, since no deployment ended ok. Mend the study and run it again.`,
  );
}
