import { EXIT_STATUS } from './exit-status';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Under npm, one Ctrl-C arrives twice: from the terminal, and passed on by npm. */
const ECHO_MS = 500;

/** Calls `windDown` at the first Ctrl-C or SIGTERM, and exits at the second. Returns what stops listening. */
export function onInterrupt(windDown: () => void): () => void {
  return listen(firstThenExit(windDown));
}

/** The same, for a Ctrl-C or SIGTERM that no `onInterrupt` is waiting for. */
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
