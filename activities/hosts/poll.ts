import pRetry from 'p-retry';

/** Calls `look` until it finds something, and gives undefined if the time is up first. Its errors end the wait. */
type Poll = <Found>(
  look: () => Found | Promise<Found>,
  timeoutMs: number,
  signal?: AbortSignal,
) => Promise<Found | undefined>;

const NOT_YET = new Error('Nothing was found yet.');

/** Each pause is half as long again as the one before, from `minTimeout` up to `maxTimeout` milliseconds. */
function pollWith(pauses: { minTimeout: number; maxTimeout: number }): Poll {
  return (look, timeoutMs, signal) =>
    pRetry(async () => (await look()) || Promise.reject(NOT_YET), {
      ...pauses,
      factor: 1.5,
      retries: Number.POSITIVE_INFINITY,
      maxRetryTime: Math.max(0, timeoutMs),
      shouldRetry: ({ error }) => error === NOT_YET,
      signal,
    }).catch((error) => {
      signal?.throwIfAborted();
      if (error !== NOT_YET) throw error;
      return undefined;
    });
}

/** Looks often at first, since most waits for a local process are over in a moment. */
export const pollLocally: Poll = pollWith({ minTimeout: 1, maxTimeout: 50 });
export const pollLeases: Poll = pollWith({ minTimeout: 500, maxTimeout: 500 });
export const pollCluster: Poll = pollWith({ minTimeout: 100, maxTimeout: 1000 });
export const pollCloud: Poll = pollWith({ minTimeout: 100, maxTimeout: 5000 });
