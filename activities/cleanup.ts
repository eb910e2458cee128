import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { z } from 'zod';
import { InputError } from '../shared/errors';
import { type ActivityDependencies, asActivity } from './activity';
import { Journal } from './deployment/journal';
import { keptHostsOf } from './deployment/kept-hosts';
import { fullId } from './study/stored';

const inputSchema = z.strictObject({ deploymentId: z.string().min(1).optional() });

export interface CleanupActivities {
  /** The deployments that are in the ledger and have ended or been cancelled. It drops the journals of those that ended. */
  findAbandoned(input: unknown): Promise<string[]>;
}

export function createCleanupActivities({ store, client }: ActivityDependencies): CleanupActivities {
  return {
    findAbandoned: (input) =>
      asActivity(async () => {
        const { data: filter } = inputSchema.safeParse(input);
        if (!filter) throw new InputError('the input of cleanup must be {} or {"deploymentId": ID}.');
        const entries = await store.ledger.list({
          deploymentId: filter.deploymentId && (await fullId(store, filter.deploymentId)),
        });
        const abandoned: string[] = [];
        for (const [id, studyId] of new Map(entries.map((entry) => [entry.deploymentId, entry.studyId]))) {
          // Kept hosts are the study's, unless this very deployment was asked for.
          const owner = !filter.deploymentId && (await keptHostsOf(store, id)) ? studyId : id;
          // A workflow that this service does not know may be running on another, so then the store has the last word.
          const state = (await stateOf(client, owner)) ?? (await store.runs.get(studyId))?.state;
          if (state === 'running') continue;
          abandoned.push(id);
          if (state !== 'cancelling') await new Journal(store, id).discard();
        }
        return abandoned;
      }),
  };
}

async function stateOf(client: Client, workflowId: string): Promise<'running' | 'cancelling' | 'ended' | undefined> {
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
