import { ActivityCancellationType, proxyActivities, proxyLocalActivities } from '@temporalio/workflow';
import type { DeploymentActivities } from '../activities/signatures';
import type { LaunchPlan, WorkerAddress } from '../shared/deployment/launch';
import { asSummary } from '../shared/text/wording';

type Bookkeeping = Pick<DeploymentActivities, 'planLaunch' | 'recordSample' | 'abandonDeployment'>;

export type HostActivities = Pick<DeploymentActivities, 'createHost' | 'destroyResources'>;

const COMMON_OPTIONS = {
  // Attempts are unlimited here, so that a lost worker or a locked store counts against nothing.
  // An activity counts its own failures by kind, and throws a non-retryable one at that kind's limit.
  retry: { initialInterval: '1s', maximumInterval: '15s' },
  // Teardown must not start while a host is still being created or a step still runs.
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
} as const;

/** Local activities: each is too brief to be worth a trip through a task queue. */
const brief = proxyLocalActivities<DeploymentActivities>({ ...COMMON_OPTIONS, startToCloseTimeout: '1m' });

export const bookkeeping: Bookkeeping = brief;

/** Activities on the given worker, which fail with a timeout if it stays away; by default, on any worker. */
export function onWorker(worker?: WorkerAddress, summary?: string): Omit<DeploymentActivities, keyof Bookkeeping> {
  return proxyActivities<DeploymentActivities>({
    ...COMMON_OPTIONS,
    summary: summary && asSummary(summary),
    taskQueue: worker?.taskQueue,
    scheduleToStartTimeout: worker?.lostAfterMs,
    // A step's own `timeout` bounds it. Heartbeats are what reveal a dead worker.
    startToCloseTimeout: '365 days',
    heartbeatTimeout: '20s',
  });
}

export function hostActivities({ isLight, worker }: LaunchPlan, summary?: string): HostActivities {
  return isLight ? brief : onWorker(worker, summary);
}
