import {
  ApplicationFailure,
  CancelledFailure,
  isGrpcServiceError,
  NamespaceNotFoundError,
  QueryNotRegisteredError,
  TerminatedFailure,
  ValueError,
  WorkflowExecutionAlreadyStartedError,
  type WorkflowExecutionDescription,
  WorkflowFailedError,
  WorkflowNotFoundError,
  WorkflowUpdateFailedError,
} from '@temporalio/client';
import pRetry from 'p-retry';
import type { FailureType } from '../shared/errors';
import { InputError, isInputError, messageOf, rootCause } from '../shared/errors';
import { formatBytes, jsonBytes, LIMITS } from '../shared/limits';

const GRPC = {
  cancelled: 1,
  invalidArgument: 3,
  deadlineExceeded: 4,
  resourceExhausted: 8,
  failedPrecondition: 9,
  unavailable: 14,
};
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

/** Temporal or a worker did not answer, or refused the caller. The `cause` is Temporal's own error, if there was one. */
export class Unavailable extends Error {
  override readonly name = 'Unavailable';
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

/** Temporal's own refusal of a large payload reads like an outage. */
export function requireSendable(input: unknown): void {
  let bytes: number;
  try {
    bytes = jsonBytes(input);
  } catch (error) {
    throw new InputError(`The input must be JSON, and this is not: ${messageOf(error).split('\n')[0]}.`);
  }
  if (bytes <= LIMITS.payloadBytes) return;
  throw new InputError(
    `The input has ${formatBytes(bytes)}, and a workflow takes up to ${formatBytes(LIMITS.payloadBytes)}. Send less at a time.`,
  );
}

/** Throws what went wrong as one of the client's three errors, without Temporal's wrappers around it. */
export function rethrowPlainly(error: unknown): never {
  if (error instanceof WorkflowEnded || error instanceof Unavailable) throw error;
  const cause = rootCause(error);
  if (isInputError(cause)) throw cause;
  const type = cause instanceof ApplicationFailure ? (cause.type as FailureType) : undefined;
  if (type === 'BadInput') throw new InputError(messageOf(cause).split('\n'));
  if (error instanceof WorkflowFailedError || error instanceof WorkflowUpdateFailedError) {
    if (cause instanceof CancelledFailure) throw new WorkflowEnded('Cancelled', 'It was cancelled.');
    if (cause instanceof TerminatedFailure)
      throw new WorkflowEnded('Terminated', 'It was terminated. "sonde cleanup" removes what it left.');
    throw new WorkflowEnded(type ?? 'Failed', messageOf(cause));
  }
  const mistake = mistakeBehind(error);
  if (mistake) throw new InputError(mistake);
  const advice = isUnanswered(error) ? ' Check that the service is up, and that a worker runs.' : '';
  throw new Unavailable(`A call to Temporal failed (${messageOf(cause)}).${advice}`, { cause: error });
}

function mistakeBehind(error: unknown): string | undefined {
  if (error instanceof WorkflowNotFoundError)
    return `Temporal knows no workflow "${error.workflowId}". Check the id and the namespace.`;
  if (error instanceof WorkflowExecutionAlreadyStartedError)
    return `"${error.workflowId}" is running already. Give this study another id.`;
  if (error instanceof NamespaceNotFoundError) return `Temporal has no namespace "${error.namespace}".`;
  if (error instanceof QueryNotRegisteredError) return `The workflow gives no status of a study: ${error.message}`;
  if (error instanceof ValueError && error.message.startsWith('Unknown encoding'))
    return `${error.message}. Give this Temporal client the workers' payload codec.`;
  if (hasCode(error, [GRPC.invalidArgument])) return `Temporal refused the call: ${messageOf(rootCause(error))}`;
  return undefined;
}
