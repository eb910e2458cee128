import { ApplicationFailure, type WorkflowInterceptors, workflowInfo } from '@temporalio/workflow';
import { whyUnreadable } from '../shared/contracts/unreadable';
import type { FailureType } from '../shared/errors';

/** Refuses a start or an update whose input the worker could not decode. */
export function interceptors(): WorkflowInterceptors {
  return {
    inbound: [
      {
        async execute(input, next) {
          const { continuedFromExecutionRunId, cronSchedule, attempt, unsafe } = workflowInfo();
          const isFromRunBefore = continuedFromExecutionRunId !== undefined && !cronSchedule && attempt === 1;
          // Another worker has read what is being replayed, or has written what the run before handed on.
          requireReadable(input.args, unsafe.isReplaying || isFromRunBefore ? awaitOtherWorker : refuse);
          return next(input);
        },
        validateUpdate(input, next) {
          requireReadable(input.args, refuse);
          next(input);
        },
        // An update that passed the validator was read once, so this is a replay on a worker that lacks the codec.
        async handleUpdate(input, next) {
          requireReadable(input.args, awaitOtherWorker);
          return next(input);
        },
      },
    ],
  };
}

function requireReadable(values: readonly unknown[], failureOf: (reason: string) => Error): void {
  const reason = whyUnreadable(values);
  if (reason) throw failureOf(reason);
}

function refuse(reason: string): Error {
  return ApplicationFailure.nonRetryable(reason, 'BadInput' satisfies FailureType);
}

/** A plain error fails only the workflow task, which Temporal tries again. */
function awaitOtherWorker(reason: string): Error {
  return new Error(reason);
}
