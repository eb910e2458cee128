import type { GoalInput } from '../contracts/questions';
import type { Model } from '../models/model';
import type { Goal } from '../study/study';
import { readValues } from './configuration';

/** Without an objective, the request adds to the model's own goal. Undefined when there is neither. */
export function goalFor(
  model: Model,
  { minimize, maximize, require = [], given = {} }: GoalInput,
  extrapolate?: boolean,
): Goal | undefined {
  const facts = readValues(model.space.dimensions, given, extrapolate);
  const requirements = [require].flat();
  const objective = minimize ?? maximize;
  if (objective !== undefined) {
    const direction = minimize === undefined ? 'maximize' : 'minimize';
    return { direction, objective, require: requirements, given: facts, verify: 0 };
  }
  const { goal } = model;
  return goal && { ...goal, require: [...goal.require, ...requirements], given: { ...goal.given, ...facts } };
}
