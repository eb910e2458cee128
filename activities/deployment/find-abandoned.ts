import { WorkflowNotFoundError } from '@temporalio/client';
import { z } from 'zod';
import { InputError } from '../../shared/errors';
import type { Dependencies } from '../dependencies';
import { fullId } from '../study/stored';
import { Journal } from './journal';

const cleanupInput = z.strictObject({ deploymentId: z.string().min(1).optional() });

/** The deployments that are in the ledger and have ended or been cancelled. It drops the journals of those that ended. */
export async function findAbandoned({ store, client }: Dependencies, input: unknown): Promise<string[]> {
  const { data: filter } = cleanupInput.safeParse(input);
  if (!filter) throw new InputError('the input of cleanup must be {} or {"deploymentId": ID}.');
  const deploymentId = filter.deploymentId && (await fullId(store, filter.deploymentId));
  const abandoned: string[] = [];
  const studies = new Map(
    (await store.ledger.list({ deploymentId })).map((entry) => [entry.deploymentId, entry.studyId]),
  );
  for (const [id, studyId] of studies) {
    // A workflow that this service does not know may be running on another, so then the store has the last word.
    const state = (await stateOf(client, id)) ?? (await store.runs.get(studyId))?.state;
    if (state === 'running') continue;
    abandoned.push(id);
    if (state !== 'cancelling') await new Journal(store, id).discard();
  }
  return abandoned;
}

async function stateOf(
  client: Dependencies['client'],
  workflowId: string,
): Promise<'running' | 'cancelling' | 'ended' | undefined> {
  try {
    const { status, raw } = await client.workflow.getHandle(workflowId).describe();
    if (status.name !== 'RUNNING') return 'ended';
    // A cancelled workflow stays open for ever if its only worker left before the teardown.
    return raw.workflowExtendedInfo?.cancelRequested ? 'cancelling' : 'running';
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
}
