import type { Store } from '../activities/store/store';
import { TASK_QUEUE } from '../shared/contracts/study';
import { openSession, type Session, type SessionOptions } from '../workers/session';
import { readSettings } from '../workers/settings';
import { EXIT_STATUS } from './exit-status';
import { onUnheededInterrupt } from './interrupt';
import { tell } from './terminal/print';

type WorkerModule = typeof import('../workers/worker');

/** For commands that need no Temporal. */
export async function withStore<Result>(use: (store: Store) => Promise<Result>): Promise<Result> {
  const { openStore } = require('../activities/store/open') as typeof import('../activities/store/open');
  const store = await openStore(readSettings());
  return use(store).finally(() => store.close());
}

/** Connects to Temporal, starting the embedded server if need be, and to the store. */
export async function withSession<Result>(
  use: (session: Session) => Promise<Result>,
  options: Omit<SessionOptions, 'tell'> = {},
): Promise<Result> {
  const opening = openSession(readSettings(), { meanwhile: loadWorker, ...options, tell });
  const close = (): Promise<void> => opening.then((session) => session.close());
  // Leaving without a word would leave the embedded server running.
  const stopListening = onUnheededInterrupt(() => void close().finally(() => process.exit(EXIT_STATUS.failed)));
  return opening.then(use).finally(close).finally(stopListening);
}

export function loadWorker(): WorkerModule {
  return require('../workers/worker');
}

/**
 * A command's own worker serves a queue of its own. Scripts then see this command's environment, and it neither takes
 * other people's work nor leaves any behind when it ends.
 */
export function taskQueueFor(workflowId: string): string {
  return `${TASK_QUEUE}-${workflowId}`;
}

/** Keeps a silent worker on the queue for as long as `use` takes. */
export async function withWorker<Result>(
  session: Session,
  taskQueue: string,
  use: () => Promise<Result>,
): Promise<Result> {
  const worker = await loadWorker().startWorker(session, { taskQueue });
  const breakdown = worker.stopped.then(() => new Promise<never>(() => {}));
  return Promise.race([use(), breakdown]).finally(() => worker.stop());
}
