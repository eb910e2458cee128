import { readFile } from 'node:fs/promises';
import { readConfiguration } from '../shared/advice/configuration';
import { type Prediction, predict } from '../shared/advice/predict';
import { parseModel } from '../shared/models/model-file';
import type { Configuration } from '../shared/space/dimension';

/** A `model.json`, ready to predict with no server or store. */
export interface PerformanceModel {
  readonly name: string;
  readonly dimensions: readonly string[];
  readonly metrics: readonly string[];
  /** A number may be anywhere within its dimension's range. Throws an InputError for any other value. */
  predict(configuration: Configuration): Prediction;
  /** Much quicker than one at a time. */
  predictAll(configurations: readonly Configuration[]): Prediction[];
}

export async function loadModel(file: string): Promise<PerformanceModel> {
  const model = parseModel(await readFile(file, 'utf8'), file);
  const { dimensions } = model.space;
  const predictAll = (configurations: readonly Configuration[]): Prediction[] =>
    predict(
      model,
      configurations.map((configuration) => readConfiguration(dimensions, configuration)),
    );
  return {
    name: model.name,
    dimensions: dimensions.map(({ name }) => name),
    metrics: model.metrics.map(({ name }) => name),
    predict: (configuration) => predictAll([configuration])[0],
    predictAll,
  };
}
