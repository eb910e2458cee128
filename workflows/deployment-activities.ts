import { ActivityCancellationType, proxyActivities, proxyLocalActivities } from '@temporalio/workflow';
import type { DeploymentActivities } from '../activities/signatures';
import type { WorkerAddress } from '../shared/deployment/launch';
import { asSummary } from '../shared/text/markdown';

type Bookkeeping = Pick<DeploymentActivities, 'planLaunch' | 'recordSample' | 'abandonDeployment'>;

/**
 * Attempts are unlimited here, so that a lost worker or a locked store counts against nothing.
 * An activity counts its own failures by kind, and throws a non-retryable one at that kind's limit.
 */
const retry = { initialInterval: '1s', maximumInterval: '15s' } as const;

/** Each is a few reads and writes of the store, too brief to be worth a trip through a task queue. */
export const bookkeeping = proxyLocalActivities<Bookkeeping>({ startToCloseTimeout: '1m', retry });

/** Activities on the given worker, which fail with a timeout if it stays away; by default, on any worker. */
export function onWorker(worker?: WorkerAddress, summary?: string): Omit<DeploymentActivities, keyof Bookkeeping> {
  return proxyActivities<DeploymentActivities>({
    summary: summary && asSummary(summary),
    taskQueue: worker?.taskQueue,
    scheduleToStartTimeout: worker?.lostAfterMs,
    // A step's own `timeout` bounds it. Heartbeats are what reveal a dead worker.
    startToCloseTimeout: '365 days',
    heartbeatTimeout: '20s',
    // Teardown must not start while a host is still being created or a step still runs.
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
    retry,
  });
}
