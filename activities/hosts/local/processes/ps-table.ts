import { spawnSync } from 'node:child_process';
import type { ProcessInfo, ProcessTable } from './process-table';

const COLUMNS = 'pid=,ppid=,state=,time=,lstart=';
const STATES: Readonly<Record<string, ProcessInfo['state']>> = { Z: 'ended', T: 'stopped' };

/** The processes of a machine without /proc, such as a Mac, from `ps`. It knows nothing of disks or open files. */
export function createPsTable(): ProcessTable {
  const showEnvironment = process.platform === 'darwin' ? '-E' : 'e';
  return {
    // Its start times are dates, which do not begin again.
    bootId: () => '',
    all: () => ps('-A', '-o', COLUMNS).map(parseLine),
    some: (pids) => (pids.length === 0 ? [] : ps('-o', COLUMNS, '-p', pids.join(',')).map(parseLine)),
    markerOf(pid, markers) {
      const words = ps(showEnvironment, '-ww', '-o', 'command=', '-p', String(pid)).join(' ').split(' ');
      return markers.find(({ variable }) => words.includes(variable));
    },
    memoryOf(pid) {
      const [kilobytes] = ps('-o', 'rss=', '-p', String(pid));
      return kilobytes ? { privateBytes: 1024 * Number(kilobytes), sharedBytes: 0 } : undefined;
    },
    diskOf: () => undefined,
    mappedInodesOf: () => [],
  };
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
