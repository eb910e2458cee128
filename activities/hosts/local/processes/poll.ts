import { setTimeout } from 'node:timers/promises';

const LONGEST_PAUSE_MS = 50;

/** Whether the condition came true in time. It asks often at first, since most waits here are over in a moment. */
export async function pollUntil(condition: () => boolean, timeoutMs: number): Promise<boolean> {
  const deadlineMs = performance.now() + timeoutMs;
  for (let pauseMs = 1; !condition(); pauseMs = Math.min(1.5 * pauseMs, LONGEST_PAUSE_MS)) {
    if (performance.now() > deadlineMs) return false;
    await setTimeout(pauseMs);
  }
  return true;
}
