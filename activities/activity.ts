import { ApplicationFailure, Context } from '@temporalio/activity';
import type { FailureType } from '../shared/errors';
import { isInputError, messageOf } from '../shared/errors';
import { formatBytes, jsonBytes, LIMITS } from '../shared/limits';
import { StoreUnavailable } from './store/outages';

/** A cancellation reaches an activity only in the answer to a heartbeat. */
const HEARTBEAT_INTERVAL_MS = 500;
/** For an error that nothing foresaw, which may or may not pass. */
const UNFORESEEN_ATTEMPTS = 4;
/** Temporal cannot record a very large failure, and would run the activity again instead. */
const LONGEST_MESSAGE = 50_000;

/** By activity, on this worker. Temporal's count of attempts would include those that were lost with a worker. */
const unforeseenErrors = new Map<string, number>();

/** A failure that no retry can mend. */
export function finalFailure(type: FailureType, message: string): ApplicationFailure {
  const shown = message.length > LONGEST_MESSAGE ? `${message.slice(0, LONGEST_MESSAGE)}…` : message;
  return ApplicationFailure.nonRetryable(shown, type);
}

/**
 * Runs an activity's body with heartbeats, whose `details` show in the Web UI. Workflows put no limit on attempts, so
 * that a lost worker counts against nothing. This is where every other error gets its limit.
 */
export async function asActivity<Result>(
  body: (signal: AbortSignal) => Promise<Result>,
  details?: () => unknown,
): Promise<Result> {
  const context = Context.current();
  const { isLocal, activityId, activityType, workflowExecution } = context.info;
  const key = `${workflowExecution?.runId}/${activityType}/${activityId}`;
  const earlierErrors = unforeseenErrors.get(key) ?? 0;
  const heartbeats = isLocal ? undefined : setInterval(() => context.heartbeat(details?.()), HEARTBEAT_INTERVAL_MS);
  try {
    const result = await body(context.cancellationSignal);
    unforeseenErrors.delete(key);
    if (jsonBytes(result) <= LIMITS.payloadBytes) return result;
    throw finalFailure(
      'BadInput',
      `The result of ${activityType} is over the ${formatBytes(LIMITS.payloadBytes)} that a workflow can be given. Use shorter names and values, and keep long text in files. "sonde export" writes what was measured.`,
    );
  } catch (error) {
    context.cancellationSignal.throwIfAborted();
    if (isInputError(error)) throw finalFailure('BadInput', error.message);
    const isForeseen = error instanceof ApplicationFailure || error instanceof StoreUnavailable;
    if (isForeseen) throw error;
    unforeseenErrors.set(key, earlierErrors + 1);
    if (earlierErrors + 1 < UNFORESEEN_ATTEMPTS) throw error;
    unforeseenErrors.delete(key);
    throw finalFailure('WorkerFailed', `${activityType} kept failing: ${messageOf(error)}`);
  } finally {
    clearInterval(heartbeats);
  }
}
