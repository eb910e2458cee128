import type { Extension } from '../contracts/study';
import { InputError } from '../errors';
import { LIMITS } from '../limits';
import { parseDuration } from '../study/duration';
import type { Budget } from '../study/study';

const USAGE = 'Give a number of deployments, or any of {"deployments": 10, "time": "2h", "cost": 5}.';

/** The budget with more in it. Throws an InputError for anything else. It runs inside a workflow, hence no zod. */
export function extendBudget(budget: Budget, extension: Extension): Budget {
  const parts = typeof extension === 'number' ? { deployments: extension } : extension;
  const keys = typeof parts === 'object' && parts !== null ? Object.keys(parts) : [];
  if (keys.length === 0 || keys.some((key) => !['deployments', 'time', 'cost'].includes(key)))
    throw new InputError(USAGE);
  const { deployments, time, cost } = parts;
  const extended = { ...budget };
  if (deployments !== undefined) {
    const room = LIMITS.budget - budget.deployments;
    if (!Number.isInteger(deployments) || deployments < 1 || deployments > room) {
      throw new InputError(`deployments must be a whole number from 1 to ${room}, not ${JSON.stringify(deployments)}.`);
    }
    extended.deployments += deployments;
  }
  if (time !== undefined)
    extended.timeMs = raised('time', budget.timeMs, parseDuration(time), 'a duration such as 30m');
  if (cost !== undefined) extended.cost = raised('cost', budget.cost, cost, 'a number above zero');
  return extended;
}

function raised(part: string, cap: number | undefined, amount: unknown, rule: string): number {
  if (cap === undefined) throw new InputError(`This study has no limit on ${part}, so there is none to extend.`);
  if (typeof amount !== 'number' || !(amount > 0)) throw new InputError(`${part} must be ${rule}.`);
  return cap + amount;
}
