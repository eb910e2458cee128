import { despiteOutages, rethrowPlainly } from '../client/outcome';
import { onInterrupt } from './interrupt';
import { tell } from './terminal/print';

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
