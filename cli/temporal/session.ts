import type { Store } from '../../activities/store/store';
import { explaining, loadCodec } from '../../client/codec';
import { TASK_QUEUE } from '../../shared/contracts/study';
import { messageOf } from '../../shared/errors';
import { readSettings } from '../../workers/home/settings';
import type { Session, SessionOptions } from '../../workers/session';
import { EXIT_STATUS, onUnheededInterrupt } from '../terminal/exit';
import { printError, tell } from '../terminal/print';

type WorkerModule = typeof import('../../workers/worker');

/** For commands that need no Temporal. */
export async function withStore<Result>(use: (store: Store) => Promise<Result>): Promise<Result> {
  const { openStore } = require('../../activities/store/open') as typeof import('../../activities/store/open');
  const store = await openStore(readSettings());
  return use(store).finally(() => store.close());
}

/** Connects to Temporal, starting the embedded server if need be, and to the store. */
export async function withSession<Result>(
  use: (session: Session) => Promise<Result>,
  options: Omit<SessionOptions, 'tell'> = {},
): Promise<Result> {
  // Loaded only here, so that the commands that need only the store start sooner.
  const { openSession } = require('../../workers/session') as typeof import('../../workers/session');
  const settings = readSettings();
  const codec = explaining(await loadCodec(settings.environment.SONDE_CODEC));
  const interrupted = new AbortController();
  const close = (): Promise<void> => opening.then((session) => session.close());
  let abandoning: Promise<never> | undefined;
  // What `use` is waiting for may never come, so the process cannot be left to end by itself.
  const abandon = (reason: unknown): void => {
    abandoning ??= close()
      .then(() => Promise.reject(reason))
      .catch((error: unknown) => {
        printError(messageOf(error));
        process.exit(EXIT_STATUS.failed);
      });
  };
  // Node's default, to exit at once, would leave an installer or the embedded server running.
  const stopListening = onUnheededInterrupt(() => {
    interrupted.abort(new Error('Interrupted.'));
    abandon(interrupted.signal.reason);
  });
  const opening = openSession(settings, {
    meanwhile: loadWorker,
    ...options,
    codec,
    tell,
    signal: interrupted.signal,
  });
  opening.then((session) => session.broken.catch(abandon)).catch(() => {});
  return opening
    .then(use)
    .finally(close)
    .finally(() => abandoning ?? stopListening());
}

export function loadWorker(): WorkerModule {
  return require('../../workers/worker');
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
