import { isInputError } from '../errors';
import { describeValues } from '../space/check-configuration';
import { checkExpression, type ValueType, vocabularyOf } from '../space/check-expression';
import { type Dimension, levelOf, type Value } from '../space/dimension';
import { suggest } from '../text/suggest';
import type { Goal, Problem } from './study';

export interface GoalMistake {
  /** Inside the goal, as a study file writes it: `['require', 1]`. */
  readonly path: (string | number)[];
  readonly message: string;
}

/** Everything that is wrong with a goal: unknown names, types that do not fit, and `given` values outside the space. */
export function checkGoal(goal: Goal, problem: Pick<Problem, 'space' | 'metrics' | 'cost'>): GoalMistake[] {
  const { dimensions } = problem.space;
  const numbers = [...problem.metrics.map(({ name }) => name), ...(problem.cost === undefined ? [] : ['cost'])];
  const vocabulary = vocabularyOf(dimensions, numbers);
  const mistakesOf = (source: string, type: ValueType, path: GoalMistake['path']): GoalMistake[] => {
    try {
      checkExpression(source, vocabulary, type);
      return [];
    } catch (error) {
      if (!isInputError(error)) throw error;
      const lacksCost = error.message.includes('the name "cost" is unknown');
      return [{ path, message: lacksCost ? `"${source}" uses cost, but no hourly cost is defined.` : error.message }];
    }
  };
  return [
    ...mistakesOf(goal.objective, 'number', [goal.direction]),
    ...goal.require.flatMap((source, index) => mistakesOf(source, 'condition', ['require', index])),
    ...Object.entries(goal.given).flatMap(([name, value]) => {
      const message = mistakeInGiven(dimensions, name, value);
      return message === undefined ? [] : [{ path: ['given', name], message }];
    }),
  ];
}

function mistakeInGiven(dimensions: readonly Dimension[], name: string, value: Value): string | undefined {
  const dimension = dimensions.find((each) => each.name === name);
  const names = dimensions.map((each) => each.name);
  if (!dimension) return `there is no dimension "${name}". ${suggest(name, names)}`;
  if (levelOf(dimension, value) !== undefined) return undefined;
  return `"${name}" is never ${JSON.stringify(value)}. Its values are ${describeValues(dimension)}.`;
}
