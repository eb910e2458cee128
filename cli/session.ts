import type { Store } from '../activities/store/store';
import { TASK_QUEUE } from '../shared/contracts/study';
import { openSession, type Session, type SessionOptions } from '../workers/session';
import { readSettings } from '../workers/settings';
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
  const session = await openSession(readSettings(), { meanwhile: loadWorker, ...options, tell });
  return use(session).finally(() => session.close());
}

export function loadWorker(): WorkerModule {
  return require('../workers/worker');
}

/**
 * Where a command's own worker serves its workflow. With a store of its own, that is a queue of its own, so that the
 * scripts see this command's environment and no other command's workers are disturbed when it ends.
 */
export function taskQueueFor({ settings }: Session, workflowId: string): string {
  return settings.databaseUrl ? TASK_QUEUE : `${TASK_QUEUE}-${workflowId}`;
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
