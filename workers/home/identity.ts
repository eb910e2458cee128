import { createHash, randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { textIfPresent } from '../../activities/files/disk';
import { type Lock, tryLock } from './file-lock';

/** The id that each home had when this process first used it. */
const knownIds = new Map<string, string>();

/** Names this SONDE_HOME on this machine. It is kept in the folder, so it outlives a change of host name. */
export function machineId(home: string): string {
  const id = knownIds.get(home) ?? readOrMakeId(home);
  knownIds.set(home, id);
  return id;
}

/** Whether a home that this process uses was deleted or moved. Its id tells, even if the folder has been made again. */
export function isHomeGone(home: string): boolean {
  return knownIds.has(home) && textIfPresent(path.join(home, 'machine-id'))?.trim() !== knownIds.get(home);
}

function readOrMakeId(home: string): string {
  const file = path.join(home, 'machine-id');
  if (!existsSync(file)) {
    const draft = `${file}.${process.pid}`;
    mkdirSync(home, { recursive: true });
    writeFileSync(draft, `${os.hostname().split('.')[0].slice(0, 24)}-${randomBytes(4).toString('hex')}`);
    try {
      // Unlike a rename, a link does not replace the id of a process that got there first.
      linkSync(draft, file);
    } catch (error) {
      if (!existsSync(file)) throw error;
    } finally {
      rmSync(draft);
    }
  }
  return readFileSync(file, 'utf8').trim();
}

/** Sole use of a name among the live processes of one SONDE_HOME. */
export function tryClaim(home: string, name: string): Lock | undefined {
  return tryLock(path.join(home, 'locks', createHash('sha256').update(name).digest('hex').slice(0, 16)));
}

function workerQueueName(home: string, taskQueue: string, slot: number): string {
  return `${taskQueue}@${machineId(home)}-${slot}`;
}

/** Whether a live worker of this SONDE_HOME serves the queue. Slots fill from the first, so that is the one to look at. */
export function hasLocalWorker(home: string, taskQueue: string): boolean {
  const lock = tryClaim(home, workerQueueName(home, taskQueue, 1));
  lock?.release();
  return lock === undefined;
}

/** The first queue that no live worker holds, so that a restarted worker takes up the work of the one that died. */
export function claimWorkerQueue(home: string, taskQueue: string): Lock & { readonly name: string } {
  for (let slot = 1; ; slot++) {
    const name = workerQueueName(home, taskQueue, slot);
    const lock = tryClaim(home, name);
    if (lock) return { ...lock, name };
  }
}
