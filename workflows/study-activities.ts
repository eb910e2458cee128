import { proxyActivities } from '@temporalio/workflow';
import type { NotifyActivities, StudyActivities } from '../activities/signatures';
import { COMPUTING, STORING } from './options';

export const { chooseBatch, fitModel } = proxyActivities<StudyActivities>(COMPUTING);

export const { openStudy, recordAbandoned, closeStudy } = proxyActivities<StudyActivities>(STORING);

export const { notify } = proxyActivities<NotifyActivities>({
  startToCloseTimeout: '30s',
  retry: { maximumAttempts: 6 },
});
