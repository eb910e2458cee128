import { WorkflowNotFoundError } from '@temporalio/client';
import type { RunState, StoredRun } from '../../activities/store/store';
import { isRunning } from '../../client/outcome';
import type { Session } from '../../workers/session';

/**
 * The run's state, once the store has been told of an end that it missed: a workflow that is terminated or times out
 * has no chance to tell it. A run that this service does not know is left as it is, since it may be on another.
 */
export async function settleState(
  { client, store }: Session,
  { id, state, executionId }: StoredRun,
): Promise<RunState> {
  if (state !== 'running') return state;
  const workflow = await client.workflow
    .getHandle(id)
    .describe()
    .catch((error: unknown) => (error instanceof WorkflowNotFoundError ? undefined : Promise.reject(error)));
  const isAnother = (workflow?.raw.workflowExecutionInfo?.firstRunId || executionId) !== executionId;
  if (!workflow || isAnother || isRunning(workflow)) return state;
  // It may have ended in the ordinary way since the store was read.
  const latest = (await store.runs.get(id))?.state ?? state;
  if (latest !== 'running') return latest;
  const ended = workflow.status.name === 'CANCELLED' ? 'cancelled' : 'failed';
  await store.runs.setState(id, ended);
  return ended;
}
