import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'libsql';
import { isBusy } from '../activities/store/sqlite';

const POLL_INTERVAL_MS = 25;
const QUIET_WAIT_MS = 10_000;
/** The holder may be installing the server over a slow line. */
const LONGEST_WAIT_MS = 30 * 60_000;

/** Whoever waits for something slow: how to tell them of it, and how they give up. */
export interface Waiter {
  readonly tell: (news: string) => void;
  readonly signal?: AbortSignal;
}

export interface Lock {
  release(): void;
}

const TAKE = { exclusive: 'begin exclusive', shared: 'begin; select count(*) from sqlite_master' } as const;

/**
 * A lock that the kernel lets go of when its process ends, however it ends, so it is never stale.
 * Node has no flock; an open transaction on an empty SQLite file is one.
 */
export function tryLock(file: string, mode: keyof typeof TAKE = 'exclusive'): Lock | undefined {
  mkdirSync(path.dirname(file), { recursive: true });
  const database = new Database(file, { timeout: 0 });
  try {
    database.exec(`pragma busy_timeout = 0; pragma journal_mode = memory; ${TAKE[mode]}`);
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
  const startedAtMs = Date.now();
  let hasTold = false;
  let lock = tryLock(file);
  for (; !lock; lock = tryLock(file)) {
    const waitedMs = Date.now() - startedAtMs;
    if (waitedMs > LONGEST_WAIT_MS) {
      throw new Error(
        `Another sonde command still holds ${file}. It may be suspended: resume or end it, and try again.`,
      );
    }
    if (waitedMs > QUIET_WAIT_MS && !hasTold) {
      tell(`Waiting for another sonde command, which holds ${file}.`);
      hasTold = true;
    }
    await sleep(POLL_INTERVAL_MS);
    signal?.throwIfAborted();
  }
  try {
    return await action();
  } finally {
    lock.release();
  }
}
