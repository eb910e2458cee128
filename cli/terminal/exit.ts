export const EXIT_STATUS = { done: 0, failed: 1, badInput: 2, inconclusive: 3 } as const;

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Under npm, one Ctrl-C arrives twice: from the terminal, and passed on by npm. */
const ECHO_MS = 500;

/** Calls `windDown` at the first Ctrl-C or SIGTERM, and exits at the second. Returns a function that stops listening. */
export function onInterrupt(windDown: () => void): () => void {
  return listen(firstThenExit(windDown));
}

/** Like `onInterrupt`, but only for a signal that arrives while no other listener is waiting for it. */
export function onUnheededInterrupt(windDown: () => void): () => void {
  const listener = firstThenExit(windDown);
  return listen(() => {
    if (process.listenerCount('SIGINT') === 1) listener();
  });
}

function firstThenExit(windDown: () => void): () => void {
  let firstAtMs: number | undefined;
  return () => {
    if (firstAtMs === undefined) {
      firstAtMs = Date.now();
      windDown();
    } else if (Date.now() - firstAtMs > ECHO_MS) process.exit(EXIT_STATUS.failed);
  };
}

function listen(listener: () => void): () => void {
  for (const signal of SIGNALS) process.on(signal, listener);
  return () => {
    for (const signal of SIGNALS) process.off(signal, listener);
  };
}
