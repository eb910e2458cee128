import { setTimeout as sleep } from 'node:timers/promises';

const PAUSE_MS = 500;

/** Tries `action` until it succeeds, `tries` times at most, pausing a little longer each time. */
export async function insist<Result>(
  action: () => Promise<Result>,
  { tries, signal, isFinal }: { tries: number; signal: AbortSignal; isFinal?: (error: unknown) => boolean },
): Promise<Result> {
  for (let count = 1; ; count++) {
    try {
      return await action();
    } catch (error) {
      if (count === tries || signal.aborted || isFinal?.(error)) throw error;
      await sleep(count * PAUSE_MS, undefined, { signal });
    }
  }
}

/** For the writes that follow a script: waiting a minute for a locked store is cheaper than running it again. */
export function despiteLocks<Result>(write: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
  return insist(write, { tries: 15, signal });
}
