import { readFileSync } from 'node:fs';

/** A zombie has ended, unless only its first thread has. `pid` may be the text of a file. */
export function isAlive(pid) {
  if (!/^[1-9]\d*$/.test(String(pid).trim())) throw new Error(`"${pid}" is no process id`);
  try {
    if (process.platform !== 'linux') return process.kill(Number(pid), 0);
    const status = readFileSync(`/proc/${Number(pid)}/status`, 'utf8');
    return !(/^State:\s+[ZX]/m.test(status) && /^Threads:\s+[01]$/m.test(status));
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return false;
    throw error;
  }
}
