import { type ActivityOptions, ChildWorkflowCancellationType, ParentClosePolicy } from '@temporalio/workflow';

/**
 * For an activity that computes in a thread. It may first wait for another study's measurement of any length, so
 * heartbeats reveal a dead worker. A lost worker or a locked store is retried without limit, and a fault in the
 * computation itself is non-retryable, since it would only happen again.
 */
export const COMPUTING: ActivityOptions = {
  startToCloseTimeout: '365 days',
  heartbeatTimeout: '20s',
  retry: { maximumInterval: '15s' },
};

/** For an activity that only reads and writes the store. It waits out a lock, a full disk or an outage of any length. */
export const STORING: ActivityOptions = { ...COMPUTING, startToCloseTimeout: '10m' };

/** A closing parent asks its children to cancel, and a cancelled one waits for them, so that they tear down. */
export const CHILD_OPTIONS = {
  parentClosePolicy: ParentClosePolicy.REQUEST_CANCEL,
  cancellationType: ChildWorkflowCancellationType.WAIT_CANCELLATION_COMPLETED,
} as const;
