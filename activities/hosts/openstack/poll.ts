import { setTimeout as sleep } from 'node:timers/promises';

const SHORTEST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5000;

/** Looks ever less often, until `look` finds something or the time is up. It always looks once. */
export async function pollFor<Found>(
  timeoutMs: number,
  signal: AbortSignal | undefined,
  look: () => Promise<Found | undefined>,
): Promise<Found | undefined> {
  const deadlineMs = Date.now() + timeoutMs;
  for (let pauseMs = SHORTEST_PAUSE_MS; ; pauseMs = Math.min(1.5 * pauseMs, LONGEST_PAUSE_MS)) {
    const found = await look();
    if (found || Date.now() >= deadlineMs) return found;
    await sleep(pauseMs, undefined, { signal });
  }
}
