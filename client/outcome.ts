import {
  ApplicationFailure,
  CancelledFailure,
  isGrpcServiceError,
  TerminatedFailure,
  type WorkflowExecutionDescription,
  WorkflowFailedError,
} from '@temporalio/client';
import pRetry from 'p-retry';
import type { FailureType } from '../shared/errors';
import { InputError, messageOf, rootCause } from '../shared/errors';

const GRPC = { cancelled: 1, deadlineExceeded: 4, resourceExhausted: 8, failedPrecondition: 9, unavailable: 14 };
const RETRY_INTERVAL_MS = 1000;

/** A workflow ended without a result, for another reason than bad input. */
export class WorkflowEnded extends Error {
  override readonly name = 'WorkflowEnded';

  constructor(
    readonly reason: FailureType | 'Cancelled' | 'Terminated' | 'Failed',
    message: string,
  ) {
    super(message);
  }
}

export function isRunning({ status }: WorkflowExecutionDescription): boolean {
  return status.name === 'RUNNING' || status.name === 'CONTINUED_AS_NEW';
}

function hasCode(error: unknown, codes: readonly number[]): boolean {
  const cause = rootCause(error);
  return isGrpcServiceError(cause) && codes.includes(cause.code);
}

function isOutage(error: unknown): boolean {
  return hasCode(error, [GRPC.cancelled, GRPC.deadlineExceeded, GRPC.resourceExhausted, GRPC.unavailable]);
}

/** A query found no server, or no worker. */
export function isUnanswered(error: unknown): boolean {
  return isOutage(error) || hasCode(error, [GRPC.failedPrecondition]);
}

/** The SDK soon gives up on an absent server. A workflow outlives that, so a wait for it should too. */
export function despiteOutages<Result>(call: () => Promise<Result>): Promise<Result> {
  return pRetry(call, {
    retries: Infinity,
    factor: 1,
    minTimeout: RETRY_INTERVAL_MS,
    shouldRetry: ({ error }) => isOutage(error),
  });
}

/** Throws what went wrong, without Temporal's wrappers around it. */
export function rethrowPlainly(error: unknown): never {
  const cause = rootCause(error);
  const type = cause instanceof ApplicationFailure ? (cause.type as FailureType) : undefined;
  if (type === 'BadInput') throw new InputError(messageOf(cause).split('\n'));
  if (!(error instanceof WorkflowFailedError)) throw error;
  if (cause instanceof CancelledFailure) throw new WorkflowEnded('Cancelled', 'It was cancelled.');
  if (cause instanceof TerminatedFailure)
    throw new WorkflowEnded('Terminated', 'It was terminated. "sonde cleanup" removes what it left.');
  throw new WorkflowEnded(type ?? 'Failed', messageOf(cause));
}
