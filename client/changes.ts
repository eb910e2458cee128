import type { WorkflowExecutionDescription } from '@temporalio/client';

/** An answer is renewed this often even with no news, since it tells how long the workflow has run. */
const LONGEST_KEPT_MS = 60_000;

/**
 * Temporal Cloud bills each query. A query's answer follows from the workflow's history, so the last answer stands
 * until that has grown.
 */
export function askingOnChange<Answer>(
  ask: () => Promise<Answer>,
): (description: WorkflowExecutionDescription) => Promise<{ answer: Answer; ageMs: number }> {
  let last: { readonly version: string; readonly atMs: number; readonly answer: Answer } | undefined;
  return async ({ runId, historyLength }) => {
    const version = `${runId}/${historyLength}`;
    const ageMs = Date.now() - (last?.atMs ?? 0);
    if (last?.version === version && ageMs < LONGEST_KEPT_MS) return { answer: last.answer, ageMs };
    last = { version, answer: await ask(), atMs: Date.now() };
    return { answer: last.answer, ageMs: 0 };
  };
}
