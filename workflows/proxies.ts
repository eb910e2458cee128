// How workflows call activities and children. Attempts are unlimited, so that a lost worker or a locked store counts
// against nothing; the activities themselves put a limit on every other error.
import {
  ActivityCancellationType,
  ActivityFailure,
  type ActivityOptions,
  ChildWorkflowCancellationType,
  ParentClosePolicy,
  proxyActivities,
  proxyLocalActivities,
  TimeoutFailure,
} from '@temporalio/workflow';
import type { Activities } from '../activities';
import type { WorkerAddress } from '../shared/deployment/launch';
import { asSummary } from '../shared/text/wording';

/** For work of any length. A step's own `timeout` bounds it, and heartbeats reveal a dead worker. */
const LONG: ActivityOptions = {
  startToCloseTimeout: '365 days',
  heartbeatTimeout: '20s',
  retry: { maximumInterval: '15s' },
};

/** Teardown must not start while a host is still being created or a step still runs. */
const WAITS_WHEN_CANCELLED = { cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED } as const;

/** These compute in a thread, and may first wait for another study's measurement. */
export const computing = proxyActivities<Activities>(LONG);

export const storing = proxyActivities<Activities>({ ...LONG, startToCloseTimeout: '10m' });

export const notifying = proxyActivities<Activities>({ startToCloseTimeout: '30s', retry: { maximumAttempts: 6 } });

/** Local activities, for what is too brief to be worth a trip through a task queue. */
export const brief = proxyLocalActivities<Activities>({
  ...WAITS_WHEN_CANCELLED,
  retry: LONG.retry,
  startToCloseTimeout: '1m',
});

/** Activities on the given worker, which fail with a timeout if it stays away; by default, on any worker. */
export function onWorker(worker?: WorkerAddress, summary?: string): Activities {
  return proxyActivities<Activities>({
    ...LONG,
    ...WAITS_WHEN_CANCELLED,
    summary: summary && asSummary(summary),
    taskQueue: worker?.taskQueue,
    scheduleToStartTimeout: worker?.lostAfterMs,
  });
}

/** Every other timeout is retried, so one that reaches the workflow is that of schedule-to-start. */
export function isWorkerLost(error: unknown): boolean {
  return error instanceof ActivityFailure && error.cause instanceof TimeoutFailure;
}

/** A closing parent asks its children to cancel, and a cancelled one waits for them, so that they tear down. */
export const CHILD_OPTIONS = {
  parentClosePolicy: ParentClosePolicy.REQUEST_CANCEL,
  cancellationType: ChildWorkflowCancellationType.WAIT_CANCELLATION_COMPLETED,
} as const;
