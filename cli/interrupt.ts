import { EXIT_STATUS } from './exit-status';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Under npm, one Ctrl-C arrives twice: from the terminal, and passed on by npm. */
const ECHO_MS = 500;

/** Calls `windDown` at the first Ctrl-C or SIGTERM, and exits at the second. Returns what stops listening. */
export function onInterrupt(windDown: () => void): () => void {
  let firstAtMs: number | undefined;
  const listener = (): void => {
    if (firstAtMs === undefined) {
      firstAtMs = Date.now();
      windDown();
    } else if (Date.now() - firstAtMs > ECHO_MS) process.exit(EXIT_STATUS.failed);
  };
  return listen(listener);
}

/** Calls `leave` at a Ctrl-C or SIGTERM that no `onInterrupt` is waiting for. Returns what stops listening. */
export function onUnheededInterrupt(leave: () => void): () => void {
  return listen(() => {
    if (process.listenerCount('SIGINT') === 1) leave();
  });
}

function listen(listener: () => void): () => void {
  for (const signal of SIGNALS) process.on(signal, listener);
  return () => {
    for (const signal of SIGNALS) process.off(signal, listener);
  };
}
