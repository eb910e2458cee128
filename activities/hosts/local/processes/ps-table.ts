import { spawnSync } from 'node:child_process';
import type { ProcessInfo, ProcessTable } from './process-table';

const COLUMNS = 'pid=,ppid=,state=,time=,lstart=';
/** Start times are rounded to seconds, and the calendar may be set back. */
const CLOCK_SLACK_MS = 60_000;
const STATES: Readonly<Record<string, ProcessInfo['state']>> = { Z: 'ended', T: 'stopped' };

/** The processes of a machine without /proc, such as a Mac, from `ps`. It knows nothing of disks or open files. */
export function createPsTable(): ProcessTable {
  const showEnvironment = process.platform === 'darwin' ? '-E' : 'e';
  return {
    // Its start times are dates, which do not begin again.
    bootId: () => '',
    now: () => Date.now() - CLOCK_SLACK_MS,
    pids: () => ps('-A', '-o', 'pid=').map(Number),
    some: (pids) => psOf(pids, '-o', COLUMNS).map(parseLine),
    marked: (pids, markers) =>
      psOf(pids, showEnvironment, '-ww', '-o', 'pid=,command=')
        .map((line) => line.trim().split(' '))
        .filter((words) => markers.some(({ variable }) => words.includes(variable)))
        .map(([pid]) => Number(pid))
        .filter((pid) => pids.includes(pid)),
    memoryOf: (pids) =>
      psOf(pids, '-o', 'rss=').map((kilobytes) => ({ privateBytes: 1024 * Number(kilobytes), sharedBytes: 0 })),
    diskOf: () => undefined,
    mappedInodesOf: () => [],
  };
}

function psOf(pids: readonly number[], ...options: string[]): string[] {
  return pids.length === 0 ? [] : ps(...options, '-p', pids.join(','));
}

function ps(...options: string[]): string[] {
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  const { stdout, error } = spawnSync('/bin/ps', options, { env, encoding: 'utf8', maxBuffer: 2 ** 26 });
  if (error) throw error;
  return stdout.split('\n').filter((line) => line.trim() !== '');
}

function parseLine(line: string): ProcessInfo {
  const [pid, parentPid, state, time, ...date] = line.trim().split(/\s+/);
  const [clock, days = 0] = time.split('-').reverse();
  return {
    pid: Number(pid),
    started: Date.parse(`${date.join(' ')} UTC`),
    parentPid: Number(parentPid),
    state: STATES[state[0]] ?? 'running',
    cpuSeconds: 86_400 * Number(days) + clock.split(':').reduce((total, part) => 60 * total + Number(part), 0),
  };
}
