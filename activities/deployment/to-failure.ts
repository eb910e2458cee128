import { ApplicationFailure } from '@temporalio/activity';
import type { FailureType } from '../../shared/contracts/failure-types';
import { isInputError, messageOf } from '../../shared/contracts/input-error';
import type { Ending } from '../../shared/deployment/launch';
import { finalFailure } from '../activity';
import { HostLost, HostRefused } from '../hosts/errors';
import { StoreUnavailable } from '../store/outages';
import { LaunchEnded, TryAgain } from './faults';
import type { Site } from './site';

/** After this many errors that no script caused, the host is taken for lost. */
const MAX_TROUBLES = 6;

/** What Temporal is told of an error during `task`. Its type and its retryability decide what happens next. */
export async function toFailure(site: Site, task: string, error: unknown): Promise<ApplicationFailure> {
  if (error instanceof TryAgain) return retryable(error.message, Math.max(1, error.delayMs));
  if (error instanceof LaunchEnded) return endOfLaunch(error.message, error.ending);

  const message = site.secrets.mask(`${task}: ${messageOf(error)}`);
  if (isInputError(error)) return finalFailure('BadInput', message);
  if (error instanceof HostRefused) return finalFailure('HostRefused', message);
  if (error instanceof StoreUnavailable) return retryable(message);
  // A full disk fails the count too, and so is waited out.
  const isLost =
    error instanceof HostLost || (await site.journal.countTrouble(site.launch.name, task, message)) >= MAX_TROUBLES;
  if (!isLost) return retryable(message);
  return endOfLaunch(message, { status: 'failed', failure: { message, isTransient: true }, relaunch: 'counted' });
}

function retryable(message: string, nextRetryDelay?: number): ApplicationFailure {
  return ApplicationFailure.create({ type: 'StepFailed' satisfies FailureType, message, nextRetryDelay });
}

function endOfLaunch(message: string, ending: Ending): ApplicationFailure {
  const type: FailureType = ending.relaunch ? 'HostLost' : 'StepFailed';
  return ApplicationFailure.nonRetryable(message, type, ending);
}
