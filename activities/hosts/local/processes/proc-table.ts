import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, readSync } from 'node:fs';
import { tolerating } from '../../../files/disk';
import { TICKS_PER_SECOND } from '../../counters';
import { MARKER_DESCRIPTOR, type Marker, type MemoryUse, type ProcessInfo, type ProcessTable } from './process-table';

/** A cgroup that is being removed gives ENODEV, and pressure that the kernel does not keep gives ENOTSUP. */
const GONE_OR_HIDDEN = ['ENOENT', 'ESRCH', 'EACCES', 'EPERM', 'ENODEV', 'ENOTSUP'];

/** Room for the lines of a thousand processors in /proc/stat. */
const buffer = Buffer.allocUnsafe(2 ** 17);

/** One read into one buffer costs a third of readFileSync, and telemetry does it for every thread at every reading. */
export function readKernelFile(path: string): string | undefined {
  return tolerating(GONE_OR_HIDDEN, () => {
    const descriptor = openSync(path, 'r');
    try {
      return buffer.toString('latin1', 0, readSync(descriptor, buffer));
    } finally {
      closeSync(descriptor);
    }
  });
}

export function threadIdsOf(pid: number): string[] {
  return tolerating(GONE_OR_HIDDEN, () => readdirSync(`/proc/${pid}/task`)) ?? [];
}

/** Linux's processes, from /proc. */
export function createProcTable(): ProcessTable {
  const readShort = (pid: number, name: string): string | undefined => readKernelFile(`/proc/${pid}/${name}`);
  return {
    bootId: () => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim(),
    // In a container /proc/uptime may be the container's own, which is earlier, and so still safe.
    now: () => Math.floor(Number.parseFloat(readFileSync('/proc/uptime', 'utf8')) * TICKS_PER_SECOND) - 1,
    pids: () => readdirSync('/proc').map(Number).filter(Number.isInteger),
    some: (pids) => pids.flatMap((pid) => parseStat(pid, readShort(pid, 'stat')) ?? []),
    marked: (pids, markers) => pids.filter((pid) => isMarked(pid, markers)),
    memoryOf: (pids) => pids.flatMap((pid) => parseMemory(readShort(pid, 'status')) ?? []),
    diskOf(pid) {
      const match = readShort(pid, 'io')?.match(/^read_bytes: (\d+)\nwrite_bytes: (\d+)/m);
      return match ? { readBytes: Number(match[1]), writtenBytes: Number(match[2]) } : undefined;
    },
    mappedInodesOf: (pid) =>
      [...readLong(pid, 'maps').matchAll(/^\S+ .w.s \S+ \S+ (\d+)/gm)].map(([, inode]) => Number(inode)),
  };
}

function isMarked(pid: number, markers: readonly Marker[]): boolean {
  const held = tolerating(GONE_OR_HIDDEN, () => readlinkSync(`/proc/${pid}/fd/${MARKER_DESCRIPTOR}`));
  if (markers.some(({ file }) => held === file || held === `${file} (deleted)`)) return true;
  const environment = `\0${readLong(pid, 'environ')}`;
  return markers.some(({ variable }) => environment.includes(`\0${variable}\0`));
}

function parseMemory(status: string | undefined): MemoryUse | undefined {
  const match = status?.match(/RssAnon:\s*(\d+) kB\nRssFile:\s*(\d+) kB\nRssShmem:\s*(\d+)/);
  if (!match) return undefined;
  const [anonymous, files, shared] = match.slice(1).map((kilobytes) => 1024 * Number(kilobytes));
  return { privateBytes: anonymous, sharedBytes: files + shared };
}

function readLong(pid: number, name: string): string {
  return tolerating(GONE_OR_HIDDEN, () => readFileSync(`/proc/${pid}/${name}`, 'latin1')) ?? '';
}

/** Fields are numbered as in proc(5). The second, the program's name, may hold spaces and brackets. */
function parseStat(pid: number, text: string | undefined): ProcessInfo | undefined {
  if (!text) return undefined;
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ', 20);
  const field = (number: number): number => Number(fields[number - 3]);
  return {
    pid,
    started: field(22),
    parentPid: field(4),
    state: stateOf(fields[0], field(20)),
    cpuSeconds: (field(14) + field(15) + field(16) + field(17)) / TICKS_PER_SECOND,
    kernelSeconds: (field(15) + field(17)) / TICKS_PER_SECOND,
  };
}

/** A process whose first thread has exited shows as a zombie while its other threads run. */
function stateOf(letter: string, threads: number): ProcessInfo['state'] {
  if ('ZX'.includes(letter) && threads <= 1) return 'ended';
  return 'Tt'.includes(letter) ? 'stopped' : 'running';
}
