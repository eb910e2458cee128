import type { WorkflowExecutionDescription } from '@temporalio/client';

/**
 * Temporal Cloud bills each query. A query's answer follows from the workflow's history, even the times in it, so the
 * last answer stands until that has grown.
 */
export function askingOnChange<Answer>(
  ask: () => Promise<Answer>,
): (description: WorkflowExecutionDescription) => Promise<{ readonly answer: Answer }> {
  let last: { readonly version: string; readonly answer: Answer } | undefined;
  return async ({ runId, historyLength }) => {
    const version = `${runId}/${historyLength}`;
    if (last?.version !== version) last = { version, answer: await ask() };
    return last;
  };
}
