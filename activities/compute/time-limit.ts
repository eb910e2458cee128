import { runInNewContext } from 'node:vm';
import { errorCode } from '../files/disk';

/** Undefined when the computation was stopped at the limit. Unlike a timer, this interrupts a loop or a regex. */
export function withinTime<Value>(limitMs: number, compute: () => Value): { value: Value } | undefined {
  try {
    return { value: runInNewContext('compute()', { compute }, { timeout: limitMs }) };
  } catch (error) {
    if (errorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  }
}
