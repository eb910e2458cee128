import {
  BYTES_PER_MB,
  countersOf,
  machineCounters,
  memoryShortage,
  networkCounters,
  type Reading,
  stalls,
  TICKS_PER_SECOND,
  throttling,
  totalIn,
} from '../counters';
import type { Counter } from '../host';
import { parseThread, type Thread, ThreadTally } from '../threads';

const SECTORS_PER_MB = BYTES_PER_MB / 512;
const NUMBER = /^(\d+)/gm;

/** The text of the files whose paths end so. */
type TextOf = (fileName: string) => string;

/** Reads one host again and again. It remembers the host's threads from one reading to the next. */
export function counterReader(print: () => Promise<string>): () => Promise<Counter[]> {
  const threads = new ThreadTally();
  return async () => parseCounters(await print(), threads);
}

/** Reads what `print_counters` printed: a container's own use, or else that of the whole machine. */
export function parseCounters(printed: string, threads = new ThreadTally()): Counter[] {
  const files = new Map<string, string>();
  for (const [, path, line] of printed.matchAll(/^([^:\n]+):(.*)$/gm))
    files.set(path, `${files.get(path) ?? ''}${line}\n`);
  const textOf: TextOf = (fileName) =>
    [...files].flatMap(([path, text]) => (path.endsWith(fileName) ? text : [])).join('');
  const isMachineWide = !textOf('/memory.stat');
  const readContainer = textOf('/cgroup/cpu.stat') ? readCgroupV2 : readCgroupV1;
  const seen = threadsIn(files);
  const readings = [
    ...(isMachineWide ? readMachine(textOf) : readContainer(textOf)),
    ...(seen.length > 0 ? threads.update(seen, Number.parseFloat(textOf('/proc/uptime'))) : []),
  ];
  return [
    ...countersOf(readings, isMachineWide),
    ...networkCounters(textOf('/proc/net/dev'), isMachineWide),
    ...machineCounters(textOf('/proc/stat')),
  ];
}

/** Empty when the kernel keeps no counts of threads. */
function threadsIn(files: ReadonlyMap<string, string>): Thread[] {
  const foldersWith = (name: string): string[] =>
    [...files.keys()].flatMap((path) => (path.endsWith(`/${name}`) ? path.slice(0, -name.length) : []));
  const threads = foldersWith('schedstat').flatMap(
    (folder) => parseThread(folder, (name) => files.get(folder + name)) ?? [],
  );
  const ended = foldersWith('listed')
    .filter((folder) => !files.has(`${folder}status`))
    .map((id): Thread => ({ id, runSeconds: 0, waitSeconds: 0, state: 'runnable', sleeps: 0 }));
  return threads.length > 0 ? [...threads, ...ended] : [];
}

function readMachine(textOf: TextOf): Reading[] {
  const memoryBytes = (name: string): number => meminfoBytes(textOf, name);
  const disks = textOf('/stat').replace(/^.*[^\d\s].*$/gm, '');
  // The fourth and fifth fields are idle and waiting; the eighth was stolen by other guests.
  const busyTicks = totalIn(textOf('/proc/stat'), /^cpu +(\d+) (\d+) (\d+) \d+ \d+ (\d+) (\d+)/gm);
  return [
    ['cpu_cores', busyTicks / TICKS_PER_SECOND],
    ['kernel_cores', totalIn(textOf('/proc/stat'), /^cpu +\d+ \d+ (\d+)/gm) / TICKS_PER_SECOND],
    ['memory_mb', (memoryBytes('MemTotal') - memoryBytes('MemAvailable')) / BYTES_PER_MB],
    ['disk_read_mb_s', totalIn(disks, /^ *(?:\d+ +){2}(\d+)/gm) / SECTORS_PER_MB],
    ['disk_write_mb_s', totalIn(disks, /^ *(?:\d+ +){6}(\d+)/gm) / SECTORS_PER_MB],
    ['cpu_limit_cores', allowedCores(textOf)],
    ...stalls((resource) => textOf(`/pressure/${resource}`)),
    ...memoryShortage(textOf('/vmstat'), memoryBytes('MemTotal') - memoryBytes('MemFree'), memoryBytes('MemTotal')),
  ];
}

// A disk is listed only from its first use, so no line means nothing read or written.
function readCgroupV2(textOf: TextOf): Reading[] {
  const disks = textOf('/io.stat');
  const [quotaUs, periodUs] = textOf('/cpu.max').split(' ').map(Number);
  return [
    ['cpu_cores', totalIn(textOf('/cpu.stat'), /^usage_usec (\d+)/gm) / 1e6],
    ['kernel_cores', totalIn(textOf('/cpu.stat'), /^system_usec (\d+)/gm) / 1e6],
    ['memory_mb', totalIn(textOf('/memory.stat'), /^(?:anon|shmem) (\d+)/gm) / BYTES_PER_MB],
    ['disk_read_mb_s', (totalIn(disks, /rbytes=(\d+)/gm) || 0) / BYTES_PER_MB],
    ['disk_write_mb_s', (totalIn(disks, /wbytes=(\d+)/gm) || 0) / BYTES_PER_MB],
    ...processorLimit(textOf, quotaUs, periodUs),
    ...memoryLimit(textOf, '/memory.current', '/memory.max'),
    ...stalls((resource) => textOf(`/${resource}.pressure`)),
  ];
}

function readCgroupV1(textOf: TextOf): Reading[] {
  const disks = textOf('/blkio.throttle.io_service_bytes');
  const numberIn = (fileName: string): number => totalIn(textOf(fileName), NUMBER);
  return [
    ['cpu_cores', numberIn('/cpuacct.usage') / 1e9],
    ['kernel_cores', totalIn(textOf('/cpuacct.stat'), /^system (\d+)/gm) / TICKS_PER_SECOND],
    ['memory_mb', totalIn(textOf('/memory.stat'), /^total_(?:rss|shmem) (\d+)/gm) / BYTES_PER_MB],
    ['disk_read_mb_s', (totalIn(disks, / Read (\d+)/gm) || 0) / BYTES_PER_MB],
    ['disk_write_mb_s', (totalIn(disks, / Write (\d+)/gm) || 0) / BYTES_PER_MB],
    ...processorLimit(textOf, numberIn('/cpu.cfs_quota_us'), numberIn('/cpu.cfs_period_us')),
    ...memoryLimit(textOf, '/memory.usage_in_bytes', '/memory.limit_in_bytes'),
  ];
}

/** Without a quota, which reads as "max" or -1, `quotaUs` is NaN. */
function processorLimit(textOf: TextOf, quotaUs: number, periodUs: number): Reading[] {
  return [
    ['cpu_limit_cores', Math.min(allowedCores(textOf), quotaUs / periodUs || Number.POSITIVE_INFINITY)],
    throttling(textOf('/cpu.stat'), periodUs),
  ];
}

/** Without a limit, which reads as "max" or as a huge number, the machine's memory is the limit. */
function memoryLimit(textOf: TextOf, usedFile: string, limitFile: string): Reading[] {
  const limitBytes = totalIn(textOf(limitFile), NUMBER) || Number.POSITIVE_INFINITY;
  return memoryShortage(
    textOf('/memory.stat'),
    totalIn(textOf(usedFile), NUMBER),
    Math.min(limitBytes, meminfoBytes(textOf, 'MemTotal')),
  );
}

function meminfoBytes(textOf: TextOf, name: string): number {
  return 1024 * totalIn(textOf('/proc/meminfo'), new RegExp(`^${name}: +(\\d+)`, 'gm'));
}

/** The list is like `0-3,8`. It may name processors that are not plugged in. */
function allowedCores(textOf: TextOf): number {
  const ranges = [...(/Cpus_allowed_list:.*/.exec(textOf('/self/status'))?.[0] ?? '').matchAll(/(\d+)(?:-(\d+))?/g)];
  const online = [...textOf('/proc/stat').matchAll(/^cpu(\d+)/gm)].map(([, number]) => Number(number));
  const isAllowed = (processor: number): boolean =>
    ranges.some(([, first, last = first]) => processor >= Number(first) && processor <= Number(last));
  return online.filter(isAllowed).length || Number.NaN;
}
