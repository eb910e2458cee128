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
  const studies = new Map(
    (await store.ledger.list(filter)).map(({ deploymentId, studyId }) => [deploymentId, studyId]),
  );
  for (const [id, studyId] of studies) {
    // A workflow that this service does not know may be running on another, so then the store has the last word.
    const isLive = (await isRunning(client, id)) ?? (await store.runs.get(studyId))?.state === 'running';
    if (!isLive) abandoned.push(id);
  }
  return abandoned;
}

async function isRunning(client: Dependencies['client'], workflowId: string): Promise<boolean | undefined> {
  try {
    const { status, raw } = await client.workflow.getHandle(workflowId).describe();
    // A cancelled workflow stays open for ever if its only worker left before the teardown.
    return status.name === 'RUNNING' && !raw.workflowExtendedInfo?.cancelRequested;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
}
