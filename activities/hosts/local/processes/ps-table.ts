import { execFile, spawnSync } from 'node:child_process';
import { promisify } from 'node:util';
import type { ProcessInfo, ProcessTable } from './process-table';

const PS = '/bin/ps';
const COLUMNS = [
  process.platform === 'darwin' ? '-E' : 'e',
  '-ww',
  '-o',
  'pid=,ppid=,pgid=,rss=,state=,time=,lstart=,command=',
];
const OPTIONS = { env: { LC_ALL: 'C', TZ: 'UTC' }, encoding: 'utf8', maxBuffer: 2 ** 26 } as const;
const DATE_WORDS = 5;
/** Start times are rounded to seconds, and the calendar may be set back. */
const CLOCK_SLACK_MS = 60_000;
const STATES: Readonly<Record<string, ProcessInfo['state']>> = { Z: 'ended', T: 'stopped' };

interface Row {
  readonly info: ProcessInfo;
  readonly residentBytes: number;
  /** Its arguments, and its environment unless that is hidden, as it is for a Mac's own programs. */
  readonly words: readonly string[];
}

/** The processes of a machine without /proc, such as a Mac, from `ps`. It knows nothing of disks or open files. */
export function createPsTable(): ProcessTable {
  let listing: Row[] | undefined;
  const rowsOf = (pids: readonly number[]): Row[] => {
    if (pids.length === 0) return [];
    const wanted = new Set(pids);
    return (listing ?? parseRows(ps(...COLUMNS, '-p', pids.join(',')))).filter(({ info }) => wanted.has(info.pid));
  };
  return {
    cannotSeeOpenFiles: true,
    async fromListing(read) {
      listing = parseRows((await promisify(execFile)(PS, ['-A', ...COLUMNS], OPTIONS)).stdout);
      try {
        return read();
      } finally {
        listing = undefined;
      }
    },
    // Its start times are dates, which do not begin again.
    bootId: () => '',
    now: () => Date.now() - CLOCK_SLACK_MS,
    pids: () => listing?.map(({ info }) => info.pid) ?? ps('-A', '-o', 'pid=').trim().split(/\s+/).map(Number),
    some: (pids) => rowsOf(pids).map(({ info }) => info),
    // A supervisor has the variable among its arguments, where it is never hidden.
    marked: (pids, markers) =>
      rowsOf(pids)
        .filter(({ words }) => markers.some(({ variable }) => words.includes(variable)))
        .map(({ info }) => info.pid),
    memoryOf: (pids) => rowsOf(pids).map(({ residentBytes }) => ({ privateBytes: residentBytes, sharedBytes: 0 })),
    diskOf: () => undefined,
    mappedInodesOf: () => [],
  };
}

function ps(...options: string[]): string {
  const { stdout, error } = spawnSync(PS, options, OPTIONS);
  if (error) throw error;
  return stdout;
}

function parseRows(printed: string): Row[] {
  return (printed.match(/\S.*/g) ?? []).map((line) => {
    const [pid, parentPid, groupId, kilobytes, state = '', time = '', ...rest] = line.split(/\s+/);
    const [clock, days = 0] = time.split('-').reverse();
    const info = {
      pid: Number(pid),
      started: Date.parse(`${rest.slice(0, DATE_WORDS).join(' ')} UTC`),
      parentPid: Number(parentPid),
      groupId: Number(groupId),
      state: STATES[state[0]] ?? 'running',
      cpuSeconds: 86_400 * Number(days) + clock.split(':').reduce((total, part) => 60 * total + Number(part), 0),
    };
    return { info, residentBytes: 1024 * Number(kilobytes), words: rest.slice(DATE_WORDS) };
  });
}
