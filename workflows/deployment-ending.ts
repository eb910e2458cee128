import { ActivityFailure, ApplicationFailure, CancellationScope, TimeoutFailure } from '@temporalio/workflow';
import type { LaunchEnding } from '../shared/deployment/launch';
import type { FailureType } from '../shared/errors';
import { rootCause } from '../shared/errors';

const ENDS_A_LAUNCH: readonly FailureType[] = ['StepFailed', 'HostLost'];

/** Runs a launch and says how it ended. A cancellation, and a failure that should stop a study, are thrown. */
export async function endingOf(launch: () => Promise<void>): Promise<LaunchEnding> {
  try {
    await launch();
    return { status: 'ok' };
  } catch (error) {
    // After a cancel no retry follows, so an activity's failure then says nothing about the configuration.
    const scope = CancellationScope.current();
    if (scope.consideredCancelled) await scope.cancelRequested;
    if (isWorkerLost(error)) return { status: 'failed', relaunch: 'free', isWorkerLost: true };
    const cause = rootCause(error);
    if (!(cause instanceof ApplicationFailure && ENDS_A_LAUNCH.includes(cause.type as FailureType))) throw error;
    return cause.details?.[0] as LaunchEnding;
  }
}

/** Every other timeout is retried without limit, so one that reaches the workflow is that of schedule-to-start. */
export function isWorkerLost(error: unknown): boolean {
  return error instanceof ActivityFailure && error.cause instanceof TimeoutFailure;
}
