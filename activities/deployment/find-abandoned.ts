import { WorkflowNotFoundError } from '@temporalio/client';
import { z } from 'zod';
import { InputError } from '../../shared/contracts/input-error';
import type { Dependencies } from '../dependencies';

const cleanupInput = z.strictObject({ deploymentId: z.string().min(1).optional() });

/** The deployments that are in the ledger and have ended or been cancelled. */
export async function findAbandoned({ store, client }: Dependencies, input: unknown): Promise<string[]> {
  const { data: filter } = cleanupInput.safeParse(input);
  if (!filter) throw new InputError('the input of cleanup must be {} or {"deploymentId": ID}.');
  const abandoned: string[] = [];
  for (const id of new Set((await store.ledger.list(filter)).map(({ deploymentId }) => deploymentId))) {
    if (!(await isRunning(client, id))) abandoned.push(id);
  }
  return abandoned;
}

async function isRunning(client: Dependencies['client'], workflowId: string): Promise<boolean> {
  try {
    const { status, raw } = await client.workflow.getHandle(workflowId).describe();
    // A cancelled workflow stays open for ever if its only worker left before the teardown.
    return status.name === 'RUNNING' && !raw.workflowExtendedInfo?.cancelRequested;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return false;
    throw error;
  }
}
