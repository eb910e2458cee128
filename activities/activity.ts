import { ApplicationFailure, Context } from '@temporalio/activity';
import type { FailureType } from '../shared/contracts/failure-types';
import { isInputError } from '../shared/contracts/input-error';

/** A cancellation reaches an activity only in the answer to a heartbeat. */
const HEARTBEAT_INTERVAL_MS = 500;

/** A failure that no retry can mend. */
export function finalFailure(type: FailureType, message: string): ApplicationFailure {
  return ApplicationFailure.nonRetryable(message, type);
}

/** Runs an activity's body with heartbeats, and turns bad input into a failure that is not retried. `details` show in the Web UI. */
export async function asActivity<Result>(
  body: (signal: AbortSignal) => Promise<Result>,
  details?: () => unknown,
): Promise<Result> {
  const context = Context.current();
  const beat = (): void => context.heartbeat(details?.());
  const heartbeats = context.info.isLocal ? undefined : setInterval(beat, HEARTBEAT_INTERVAL_MS);
  try {
    return await body(context.cancellationSignal);
  } catch (error) {
    context.cancellationSignal.throwIfAborted();
    throw isInputError(error) ? finalFailure('BadInput', error.message) : error;
  } finally {
    clearInterval(heartbeats);
  }
}
