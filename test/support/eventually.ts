import { setTimeout as sleep } from 'node:timers/promises';

/** Waits until `check` gives something truthy, and returns that. */
export async function eventually(check, timeoutMs = 90_000) {
  for (const deadline = Date.now() + timeoutMs; ; await sleep(20)) {
    const value = await check();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Never came true: ${check}`);
  }
}
