import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, defaultPayloadConverter, type WorkflowHandle, WorkflowNotFoundError } from '@temporalio/client';
import { despiteOutages, isRunning, rethrowPlainly } from '../../client/outcome';
import type { Leak } from '../../shared/contracts/deployment';
import { describeLeak } from '../../shared/deployment/describe';
import type { Session } from '../../workers/session';
import { onInterrupt } from '../terminal/exit';
import { printWarnings, tell } from '../terminal/print';
import { taskQueueFor, withWorker } from './session';

interface WorkflowStart {
  readonly type: 'deployment' | 'cleanup' | 'phases';
  readonly workflowId: string;
  readonly input: unknown;
}

/** Starts a workflow, and keeps this command's own worker serving it for as long as `follow` takes. */
export function withOwnWorkflow<Result>(
  session: Session,
  { type, workflowId, input }: WorkflowStart,
  follow: (handle: WorkflowHandle) => Promise<Result>,
): Promise<Result> {
  const taskQueue = taskQueueFor(workflowId);
  return withWorker(session, taskQueue, async () =>
    follow(
      await session.client.workflow.start(type, {
        workflowId,
        taskQueue,
        args: [input],
        staticSummary: `sonde ${type}`,
      }),
    ),
  );
}

/**
 * Waits for a workflow, through restarts of the server. Ctrl-C cancels it and goes on waiting, so that it tears down.
 * Throws an InputError for bad input, and otherwise a WorkflowEnded.
 */
export async function resultOf<Result>(handle: {
  cancel(): Promise<unknown>;
  result(): Promise<Result>;
}): Promise<Result> {
  const stopListening = onInterrupt(() => {
    tell(
      'Cancelling and tearing down. Press Ctrl-C again to leave at once; "sonde cleanup" then removes what is left.',
    );
    // It fails only when the workflow has just ended, which the result tells.
    despiteOutages(() => handle.cancel()).catch(() => {});
  });
  return despiteOutages(() => handle.result())
    .catch(rethrowPlainly)
    .finally(stopListening);
}

export async function findWorkflow(
  { client }: Session,
  id: string,
): Promise<{ isRunning: boolean; taskQueue: string; type: string } | undefined> {
  try {
    const description = await client.workflow.getHandle(id).describe();
    return { isRunning: isRunning(description), taskQueue: description.taskQueue, type: description.type };
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
}

/**
 * Throws an InputError if a workflow was begun with a payload codec that this command lacks. The command's own worker
 * could then never go on with it.
 */
export async function requireReadable({ client }: Session, id: string): Promise<void> {
  await (await client.workflow.getHandle(id).describe()).staticSummary();
}

/** The details in the last heartbeat of a workflow's first running activity. */
export async function lastHeartbeat<Details>(client: Client, handle: WorkflowHandle): Promise<Details | undefined> {
  const [codec] = client.options.loadedDataConverter.payloadCodecs;
  const [payload] = await codec.decode(
    (await handle.describe()).raw.pendingActivities?.[0]?.heartbeatDetails?.payloads ?? [],
  );
  return payload && defaultPayloadConverter.fromPayload(payload);
}

/** Refreshes a display at each interval. A refresh that fails is skipped, because the workflow matters more than its display. */
export async function refreshUntil(
  signal: AbortSignal,
  intervalMs: number,
  refresh: () => Promise<void>,
): Promise<void> {
  while (!signal.aborted) {
    await sleep(intervalMs, undefined, { signal })
      .then(refresh)
      .catch(() => undefined);
  }
}

export function printLeaks(leaks: readonly Leak[]): void {
  printWarnings(leaks.map((leak) => ({ kind: 'leak', message: describeLeak(leak) })));
}
