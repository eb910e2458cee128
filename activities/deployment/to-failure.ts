import { ApplicationFailure } from '@temporalio/activity';
import type { LaunchEnding } from '../../shared/deployment/launch';
import { type FailureType, isInputError, messageOf } from '../../shared/errors';
import { finalFailure } from '../activity';
import { HostLost, HostRefused } from '../hosts/host';
import { StoreUnavailable } from '../store/outages';
import { LaunchEnded, TryAgain } from './faults';
import type { LaunchContext } from './launch-context';

/** After this many errors that no script caused, the host is taken for lost. */
const MAX_TROUBLES = 6;

/** What Temporal is told of an error during `task`. Its type and its retryability decide what happens next. */
export async function toFailure(context: LaunchContext, task: string, error: unknown): Promise<ApplicationFailure> {
  if (error instanceof TryAgain) return retryable(error.message, Math.max(1, error.delayMs));
  if (error instanceof LaunchEnded) return endOfLaunch(error.message, error.ending);

  const message = context.secrets.mask(`${task}: ${messageOf(error)}`);
  if (isInputError(error)) return finalFailure('BadInput', message);
  if (error instanceof HostRefused) return finalFailure('HostRefused', message);
  if (error instanceof StoreUnavailable) return retryable(message);
  // A full disk fails the count too, and so is waited out.
  const isLost =
    error instanceof HostLost ||
    (await context.journal.countTrouble(context.launch.name, task, message)) >= MAX_TROUBLES;
  if (!isLost) return retryable(message);
  return endOfLaunch(message, { status: 'failed', failure: { message, isTransient: true }, relaunch: 'counted' });
}

function retryable(message: string, nextRetryDelay?: number): ApplicationFailure {
  return ApplicationFailure.create({ type: 'StepFailed' satisfies FailureType, message, nextRetryDelay });
}

function endOfLaunch(message: string, ending: LaunchEnding): ApplicationFailure {
  const type: FailureType = ending.relaunch ? 'HostLost' : 'StepFailed';
  return ApplicationFailure.nonRetryable(message, type, ending);
}
