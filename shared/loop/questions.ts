// What programs ask of a model. Their input is any JSON, so each function checks it first.
import { z } from 'zod';
import { readConfiguration } from '../advice/configuration';
import { goalFor } from '../advice/goal-request';
import { type Prediction, predict, requireMeasurements } from '../advice/predict';
import { advise } from '../baseline/advise';
import { checked } from '../contracts/checked';
import type { RecommendResult } from '../contracts/questions';
import { InputError, isInputError } from '../errors';
import type { Model } from '../models/model';
import { predictorOf } from '../models/predictor';
import type { Configuration } from '../space/dimension';
import { admitGiven } from '../space/space';
import { checkGoal } from '../study/check-goal';
import { expression, listOf, value } from '../study/file/scalars';
import { describeMistake } from '../study/mistake';

/** A dimension that is undefined counts as left out. */
const configuration = z.record(z.string(), value.optional()) as z.ZodType<Configuration>;

const goalSchema = z
  .strictObject({
    minimize: expression.optional(),
    maximize: expression.optional(),
    require: listOf(expression).optional(),
    given: configuration.optional(),
  })
  .refine(
    ({ minimize, maximize }) => minimize === undefined || maximize === undefined,
    'has both minimize and maximize. Keep one',
  );

export function predictOne(model: Model, given: unknown): Prediction {
  return predict(model, [readConfiguration(model.space.dimensions, checked(configuration, given, 'configuration'))])[0];
}

export function predictFor(model: Model, configurations: unknown): Prediction[] {
  const problems: string[] = [];
  const read = checked(z.array(configuration), configurations, 'configurations').flatMap((given, index) => {
    try {
      return [readConfiguration(model.space.dimensions, given)];
    } catch (error) {
      if (!isInputError(error)) throw error;
      problems.push(...error.problems.map((problem) => `configurations[${index}]: ${problem}`));
      return [];
    }
  });
  if (problems.length > 0) throw new InputError(problems);
  return predict(model, read);
}

export function recommendFor(fitted: Model, written: unknown): RecommendResult {
  requireMeasurements(fitted);
  const goal = goalFor(fitted, checked(goalSchema, written ?? {}, 'goal')) ?? refuseWithoutGoal(fitted);
  const model = { ...fitted, space: admitGiven(fitted.space, goal.given) };
  const mistakes = checkGoal(goal, model, ['goal']);
  if (mistakes.length > 0) throw new InputError(mistakes.map(describeMistake));
  const { recommendation, baseline } = advise(model, predictorOf(fitted), goal);
  return { ...recommendation, baseline };
}

function refuseWithoutGoal({ metrics: [{ name, better }] }: Model): never {
  const example = JSON.stringify({ [better === 'lower' ? 'minimize' : 'maximize']: name });
  throw new InputError(`goal: the study has none of its own. Give one, such as ${example}.`);
}
