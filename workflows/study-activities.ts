import { proxyActivities } from '@temporalio/workflow';
import type { NotifyActivities, StudyActivities } from '../activities/signatures';
import { COMPUTING } from './options';

export const { chooseBatch, fitModel } = proxyActivities<StudyActivities>(COMPUTING);

/** These only read and write the store, so they wait out a lock, a full disk or an outage of any length. */
export const { openStudy, recordAbandoned, closeStudy } = proxyActivities<StudyActivities>({
  startToCloseTimeout: '10m',
  heartbeatTimeout: '20s',
  retry: { maximumInterval: '15s' },
});

export const { notify } = proxyActivities<NotifyActivities>({
  startToCloseTimeout: '30s',
  retry: { maximumAttempts: 6 },
});
