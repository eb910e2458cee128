import type { WorkflowHandle } from '@temporalio/client';
import type { Session } from '../workers/session';
import { taskQueueFor, withWorker } from './session';

interface Start {
  readonly type: 'deployment' | 'cleanup' | 'phases';
  readonly workflowId: string;
  readonly input: unknown;
}

/** Starts a workflow, and keeps this command's own worker serving it for as long as `follow` takes. */
export function withOwnWorkflow<Result>(
  session: Session,
  { type, workflowId, input }: Start,
  follow: (handle: WorkflowHandle) => Promise<Result>,
): Promise<Result> {
  const taskQueue = taskQueueFor(workflowId);
  return withWorker(session, taskQueue, async () =>
    follow(await session.client.workflow.start(type, { workflowId, taskQueue, args: [input] })),
  );
}
