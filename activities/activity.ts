import { ApplicationFailure, activityInfo, Context, log } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import { FinalError, isInputError, messageOf } from '../shared/errors';
import { formatBytes, jsonBytes, LIMITS } from '../shared/limits';
import type { Dependencies } from './context/dependencies';
import { StoreUnavailable } from './store/outages';
import type { RunIds } from './study/open';

/** A cancellation reaches an activity only in the answer to a heartbeat. */
const HEARTBEAT_INTERVAL_MS = 500;
/** For an error that nothing foresaw, which may or may not pass. */
const MOST_UNFORESEEN_ERRORS = 4;
/** Temporal cannot record a very large failure, and would run the activity again instead. */
const LONGEST_MESSAGE = 50_000;

/** By activity, on this worker. Temporal's count of attempts would include those that were lost with a worker. */
const unforeseenErrors = new Map<string, number>();

export interface ActivityDependencies extends Dependencies {
  readonly client: Client;
}

export function callingWorkflow(): RunIds {
  return activityInfo().workflowExecution as RunIds;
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
  const { isLocal, activityId, activityType } = context.info;
  const key = `${callingWorkflow().runId}/${activityType}/${activityId}`;
  const heartbeats = isLocal ? undefined : setInterval(() => context.heartbeat(details?.()), HEARTBEAT_INTERVAL_MS);
  try {
    const result = await body(context.cancellationSignal);
    unforeseenErrors.delete(key);
    if (jsonBytes(result) <= LIMITS.payloadBytes) return result;
    throw new FinalError(
      'BadInput',
      `The result of ${activityType} is over the ${formatBytes(LIMITS.payloadBytes)} that a workflow can be given. Use shorter names and values, and keep long text in files. "sonde export" writes what was measured.`,
    );
  } catch (error) {
    context.cancellationSignal.throwIfAborted();
    if (isInputError(error)) throw nonRetryable(new FinalError('BadInput', error.message));
    if (error instanceof FinalError) throw nonRetryable(error);
    if (error instanceof ApplicationFailure || error instanceof StoreUnavailable) throw error;
    const count = (unforeseenErrors.get(key) ?? 0) + 1;
    log.warn('An activity met an unforeseen error', { count, error: messageOf(error) });
    unforeseenErrors.set(key, count);
    if (count < MOST_UNFORESEEN_ERRORS) throw error;
    unforeseenErrors.delete(key);
    throw nonRetryable(new FinalError('WorkerFailed', `${activityType} kept failing: ${messageOf(error)}`));
  } finally {
    clearInterval(heartbeats);
  }
}

function nonRetryable({ type, message }: FinalError): ApplicationFailure {
  const shown = message.length > LONGEST_MESSAGE ? `${message.slice(0, LONGEST_MESSAGE)}…` : message;
  return ApplicationFailure.nonRetryable(shown, type);
}
