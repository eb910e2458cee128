// What programs ask of a model. Their input is any JSON, so each function checks it first.
import { z } from 'zod';
import { readConfiguration } from '../advice/configuration';
import { goalFor } from '../advice/goal-request';
import { type Prediction, predict, requireMeasurements } from '../advice/predict';
import { checked } from '../contracts/checked';
import type { QuestionOptions, RecommendResult } from '../contracts/questions';
import { InputError, isInputError } from '../errors';
import type { Model } from '../models/model';
import type { Configuration } from '../space/dimension';
import { expression, listOf, value } from '../study/file/scalars';
import { describeMistake } from '../study/mistake';
import { answerGoal } from './answer-goal';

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

export function predictOne(model: Model, given: unknown, options?: QuestionOptions): Prediction {
  const written = checked(configuration, given, 'configuration');
  return predict(model, [readConfiguration(model.space.dimensions, written, extrapolates(options))])[0];
}

export function predictFor(model: Model, configurations: unknown, options?: QuestionOptions): Prediction[] {
  const extrapolate = extrapolates(options);
  const problems: string[] = [];
  const read = checked(z.array(configuration), configurations, 'configurations').flatMap((given, index) => {
    try {
      return [readConfiguration(model.space.dimensions, given, extrapolate)];
    } catch (error) {
      if (!isInputError(error)) throw error;
      problems.push(...error.problems.map((problem) => `configurations[${index}]: ${problem}`));
      return [];
    }
  });
  if (problems.length > 0) throw new InputError(problems);
  return predict(model, read);
}

export function recommendFor(fitted: Model, written: unknown, options?: QuestionOptions): RecommendResult {
  requireMeasurements(fitted);
  const extrapolate = extrapolates(options);
  const goal = goalFor(fitted, checked(goalSchema, written ?? {}, 'goal'), extrapolate) ?? refuseWithoutGoal(fitted);
  const { recommendation, baseline } = answerGoal(fitted, goal, {
    extrapolate,
    describe: (mistake) => describeMistake({ ...mistake, path: ['goal', ...mistake.path] }),
  });
  return { ...recommendation, baseline };
}

function extrapolates(options: QuestionOptions | undefined): boolean {
  return checked(z.boolean(), options?.extrapolate ?? false, 'extrapolate');
}

function refuseWithoutGoal({ metrics: [{ name, better }] }: Model): never {
  const example = JSON.stringify({ [better === 'lower' ? 'minimize' : 'maximize']: name });
  throw new InputError(`goal: the study has none of its own. Give one, such as ${example}.`);
}
