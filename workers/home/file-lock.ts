import { mkdirSync } from 'node:fs';
import path from 'node:path';
import Database from 'libsql';
import pWaitFor from 'p-wait-for';
import { isBusy } from '../../activities/store/sqlite';

const POLL_INTERVAL_MS = 25;
const QUIET_WAIT_MS = 10_000;
/** The holder may be installing the server over a slow line. */
const LONGEST_WAIT_MS = 30 * 60_000;

/** The user who waits for something slow. `tell` shows them a message, and `signal` aborts when they give up. */
export interface Waiter {
  readonly tell: (news: string) => void;
  readonly signal?: AbortSignal;
}

export interface Lock {
  release(): void;
}

const LOCK_STATEMENTS = { exclusive: 'begin exclusive', shared: 'begin; select count(*) from sqlite_master' } as const;

/**
 * A lock that the kernel lets go of when its process ends, however it ends, so it is never stale.
 * Node has no flock; an open transaction on an empty SQLite file is one.
 */
export function tryLock(file: string, mode: keyof typeof LOCK_STATEMENTS = 'exclusive'): Lock | undefined {
  mkdirSync(path.dirname(file), { recursive: true });
  const database = new Database(file, { timeout: 0 });
  try {
    database.exec(`pragma busy_timeout = 0; pragma journal_mode = memory; ${LOCK_STATEMENTS[mode]}`);
  } catch (error) {
    database.close();
    if (isBusy(error)) return undefined;
    throw error;
  }
  return {
    release() {
      database.exec('rollback');
      database.close();
    },
  };
}

export async function whileLocked<Result>(
  file: string,
  { tell, signal }: Waiter,
  action: () => Promise<Result>,
): Promise<Result> {
  const deadline = Date.now() + LONGEST_WAIT_MS;
  const take = (): false | ReturnType<typeof pWaitFor.resolveWith<Lock>> => {
    const lock = tryLock(file);
    if (lock) return pWaitFor.resolveWith(lock);
    signal?.throwIfAborted();
    if (Date.now() < deadline) return false;
    throw new Error(`Another sonde command still holds ${file}. It may be suspended: resume or end it, and try again.`);
  };
  const notice = setTimeout(() => tell(`Waiting for another sonde command, which holds ${file}.`), QUIET_WAIT_MS);
  const lock = await pWaitFor<Lock>(take, { interval: POLL_INTERVAL_MS }).finally(() => clearTimeout(notice));
  try {
    return await action();
  } finally {
    lock.release();
  }
}
