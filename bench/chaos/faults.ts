import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'libsql';
import type { Rig } from '../rig';

/** Well past the store's own wait for a lock, so that activities fail and are retried. */
const OUTAGE_MS = 8000;
const DISK_SIZE = '400m';

export const FAULTS = {
  async 'kill -9 of the worker'(rig: Rig): Promise<void> {
    await rig.stopWorker('SIGKILL');
    await rig.startWorker();
  },

  async 'kill -9 of the server'(rig: Rig): Promise<void> {
    const server = rig.server.running();
    if (!server) throw new Error('The server is not running.');
    process.kill(server.pid, 'SIGKILL');
  },

  async 'locked store'({ home }: Rig): Promise<void> {
    const database = new Database(path.join(home, 'store.db'));
    database.exec('pragma busy_timeout = 10000; begin immediate');
    await sleep(OUTAGE_MS);
    database.exec('rollback');
    database.close();
  },

  async 'full disk'({ home }: Rig): Promise<void> {
    const filler = path.join(home, 'filler');
    // Filled again and again, since a restore frees a little.
    for (const endMs = Date.now() + OUTAGE_MS; Date.now() < endMs; await sleep(100)) fill(filler);
    fs.rmSync(filler);
  },
};

export type Fault = keyof typeof FAULTS;

function fill(file: string): void {
  try {
    for (const block = Buffer.alloc(1 << 20); ; ) fs.appendFileSync(file, block);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
  }
}

/** The hosts, the store and the server's own state all live on a small filesystem that can be filled. Needs root. */
export async function withSmallDisk<Result>(folder: string, use: () => Promise<Result>): Promise<Result> {
  fs.mkdirSync(folder);
  execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${DISK_SIZE},mode=755`, 'sonde-chaos', folder]);
  return use().finally(() => execFileSync('umount', ['--lazy', folder]));
}
