import { ApplicationFailure, type WorkflowInterceptors, workflowInfo } from '@temporalio/workflow';
import { whyUnreadable } from '../shared/contracts/unreadable';
import type { FailureType } from '../shared/errors';

/**
 * Refuses a start or an update whose input the worker could not decode. None of these is `async`, since the extra turn
 * of a promise would reorder a workflow's commands and break the replay of earlier histories.
 */
export function interceptors(): WorkflowInterceptors {
  return {
    inbound: [
      {
        execute(input, next) {
          const reason = whyUnreadable(input.args);
          if (!reason) return next(input);
          const { continuedFromExecutionRunId, cronSchedule, attempt, unsafe } = workflowInfo();
          const isFromRunBefore = continuedFromExecutionRunId !== undefined && !cronSchedule && attempt === 1;
          // Another worker has read what is being replayed, or has written what the run before handed on.
          return Promise.reject(unsafe.isReplaying || isFromRunBefore ? forAnotherWorker(reason) : refusal(reason));
        },
        validateUpdate(input, next) {
          const reason = whyUnreadable(input.args);
          if (reason) throw refusal(reason);
          next(input);
        },
        // An update that passed the validator was read once, so this is a replay on a worker that lacks the codec.
        handleUpdate(input, next) {
          const reason = whyUnreadable(input.args);
          return reason ? Promise.reject(forAnotherWorker(reason)) : next(input);
        },
      },
    ],
  };
}

function refusal(reason: string): Error {
  return ApplicationFailure.nonRetryable(reason, 'BadInput' satisfies FailureType);
}

/** A plain error fails only the workflow task, which Temporal tries again. */
function forAnotherWorker(reason: string): Error {
  return new Error(reason);
}
