import { checkValue, describeUnknownDimension } from '../space/check-configuration';
import { checkExpression, type ValueType, vocabularyOf } from '../space/check-expression';
import { baselineName } from '../space/syntax';
import { isAboutTime } from './cutoff';
import { type Mistake, mistakesOf, type Path } from './mistake';
import type { Goal, Metric, Problem } from './study';

/**
 * Everything that is wrong with a goal: unknown names, types that do not fit, and `given` values outside the space.
 * Each path is `at`, then the place inside the goal as a study file writes it: `['require', 1]`.
 */
export function checkGoal(
  goal: Goal,
  problem: Pick<Problem, 'space' | 'metrics' | 'cost' | 'baseline'>,
  at: Path = [],
): Mistake[] {
  const { dimensions } = problem.space;
  const numbers = [...problem.metrics.map(({ name }) => name), ...(problem.cost === undefined ? [] : ['cost'])];
  const vocabulary = vocabularyOf(dimensions, problem.baseline ? [...numbers, ...numbers.map(baselineName)] : numbers);
  const check = (path: Path, source: string, type: ValueType): Mistake[] =>
    mistakesOf(path, () => checkExpression(source, vocabulary, type)).map(({ message }) => {
      if (!problem.baseline && message.includes(`the name "${baselineName('')}`)) {
        const fix = 'Add baseline: with the configuration that runs today';
        return { path, message: `"${source}" uses the baseline, but the study has none. ${fix}.` };
      }
      const lacksCost = /the name "(baseline\.)?cost" is unknown/.test(message);
      return { path, message: lacksCost ? `"${source}" uses cost, but no hourly cost is defined.` : message };
    });
  const objectiveMistakes = check([...at, goal.direction], goal.objective, 'number');
  return [
    ...objectiveMistakes,
    ...goal.require.flatMap((source, index) => check([...at, 'require', index], source, 'condition')),
    ...(objectiveMistakes.length === 0 ? checkCutoff(goal, problem.metrics, at) : []),
    ...Object.entries(goal.given).flatMap(([name, value]) => {
      const dimension = dimensions.find((each) => each.name === name);
      const message = dimension ? checkValue(dimension, value) : describeUnknownDimension(name, dimensions);
      return message === undefined ? [] : [{ path: [...at, 'given', name], message }];
    }),
  ];
}

function checkCutoff(goal: Goal, metrics: readonly Metric[], at: Path): Mistake[] {
  if (goal.cutoff === undefined || isAboutTime(goal, metrics)) return [];
  const examples = '"minimize: wall_s", "minimize: cost * wall_s" or "maximize: rows / wall_s"';
  const message = `needs a goal about the run's time, such as ${examples}. How long a run has taken does not tell whether it can still ${goal.direction} ${goal.objective}. Remove cutoff, and limit a run with timeout`;
  return [{ path: [...at, 'cutoff'], message }];
}
