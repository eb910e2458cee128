import { readFile } from 'node:fs/promises';
import type { Prediction } from '../shared/advice/predict';
import type { GoalInput, QuestionOptions, RecommendResult } from '../shared/contracts/questions';
import { InputError, messageOf } from '../shared/errors';
import { predictFor, predictOne, recommendFor } from '../shared/loop/questions';
import type { Model } from '../shared/models/model';
import { parseModel } from '../shared/models/model-file';
import type { Configuration } from '../shared/space/dimension';

/** A model that answers in this process, with no server or store. Wrong input is an InputError. */
export interface PerformanceModel {
  readonly name: string;
  readonly dimensions: readonly string[];
  readonly metrics: readonly string[];
  /** A number may be anywhere within its dimension's range, and with `extrapolate` beyond it. */
  predict(configuration: Configuration, options?: QuestionOptions): Prediction;
  /** Much quicker than one at a time. */
  predictAll(configurations: readonly Configuration[], options?: QuestionOptions): Prediction[];
  /** The best configurations for a goal, by default the study's own. */
  recommend(goal?: GoalInput, options?: QuestionOptions): RecommendResult;
  /** What `model.json` holds, so `JSON.stringify(model)` is the text of that file. */
  toJSON(): object;
}

export async function loadModel(file: string): Promise<PerformanceModel> {
  return performanceModel(parseModel(String(await readInput(file)), file));
}

export function readInput(file: string): Promise<Buffer> {
  return readFile(file).catch((error: unknown) => {
    throw new InputError(`Cannot read ${file}: ${messageOf(error)}`);
  });
}

export function performanceModel(model: Model): PerformanceModel {
  return {
    name: model.name,
    dimensions: model.space.dimensions.map(({ name }) => name),
    metrics: model.metrics.map(({ name }) => name),
    predict: (configuration, options) => predictOne(model, configuration, options),
    predictAll: (configurations, options) => predictFor(model, configurations, options),
    recommend: (goal, options) => recommendFor(model, goal, options),
    toJSON: () => model,
  };
}
