import { InputError } from '../errors';
import type { Model } from '../models/model';
import { predictorOf } from '../models/predictor';
import type { Configuration } from '../space/dimension';
import type { Estimate } from '../study/findings';

export interface Prediction {
  readonly configuration: Configuration;
  /** By metric, with the 90% interval of what a deployment would measure. */
  readonly metrics: Readonly<Record<string, Estimate>>;
  /** The chance that a deployment ends `ok`. */
  readonly feasibility: number;
}

/** In the order of the configurations, which come from `readConfiguration`. */
export function predict(model: Model, configurations: readonly Configuration[]): Prediction[] {
  requireMeasurements(model);
  const predictor = predictorOf(model);
  const columns = model.metrics.map(({ name }) => ({ name, estimates: predictor.predict(name, configurations) }));
  return predictor.feasibility(configurations).map((feasibility, row) => ({
    configuration: configurations[row],
    metrics: Object.fromEntries(columns.map(({ name, estimates }) => [name, estimates[row]])),
    feasibility,
  }));
}

export function requireMeasurements(model: Model): void {
  if (model.samples.some(({ status }) => status === 'ok')) return;
  throw new InputError(
    `the model of "${model.name}" is empty, since no deployment ended ok. Mend the study and run it again.`,
  );
}
