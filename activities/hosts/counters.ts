import { LIMIT_COLUMNS } from '../../shared/study/trace';
import type { Counter } from './host';

export const BYTES_PER_MB = 2 ** 20;
/** USER_HZ, the unit of processor times in /proc. It is the same on every architecture that Node runs on. */
export const TICKS_PER_SECOND = 100;

/** Each is named for its column. A total is given in CPU seconds or in megabytes, and its column is the rate. */
const COUNTERS = {
  cpu_cores: { resource: 'cpu', kind: 'total' },
  memory_mb: { resource: 'memory', kind: 'level' },
  disk_read_mb_s: { resource: 'disk', kind: 'total' },
  disk_write_mb_s: { resource: 'disk', kind: 'total' },
  net_in_mb_s: { resource: 'network', kind: 'total' },
  net_out_mb_s: { resource: 'network', kind: 'total' },
  ...LIMIT_COLUMNS,
} as const;

/** NaN stands for a value that could not be read. */
export type Reading = readonly [name: keyof typeof COUNTERS, value: number];

export function counter(name: Reading[0], value: number, isMachineWide = false): Counter {
  const { resource, kind } = COUNTERS[name];
  return { name, resource, kind, value, isMachineWide };
}

export function countersOf(readings: readonly Reading[], isMachineWide = false): Counter[] {
  return readings
    .filter(([, value]) => Number.isFinite(value))
    .map(([name, value]) => counter(name, value, isMachineWide));
}

/** The sum of the groups of every match; NaN when there is none. The pattern needs the flags `g` and `m`. */
export function totalIn(text: string, pattern: RegExp): number {
  let total: number | undefined;
  for (const match of text.matchAll(pattern)) for (const value of match.slice(1)) total = (total ?? 0) + Number(value);
  return total ?? Number.NaN;
}

/** From the text of /proc/stat. Time that a hypervisor stole counts as busy, since the replica could not have it. */
export function machineCounters(procStat: string): Counter[] {
  const busyTicks = totalIn(procStat, /^cpu +(\d+) (\d+) (\d+) \d+ \d+ (\d+) (\d+) (\d+)/gm);
  const readings: Reading[] = [
    ['machine_cores', procStat.match(/^cpu\d/gm)?.length ?? Number.NaN],
    ['machine_busy_cores', busyTicks / TICKS_PER_SECOND],
  ];
  return countersOf(readings, true);
}

/** The time in those periods in which a cgroup used up its quota, from its cpu.stat in either version. */
export function throttling(cpuStat: string, periodUs: number): Reading {
  return ['cpu_throttled_share', (totalIn(cpuStat, /^nr_throttled (\d+)/gm) * periodUs) / 1e6];
}

/** The time in which some thread was stalled, from the pressure files of a cgroup or of the machine. */
export function stalls(pressureOf: (resource: 'io' | 'memory') => string): Reading[] {
  const seconds = (resource: 'io' | 'memory'): number => totalIn(pressureOf(resource), /^some .*total=(\d+)/gm) / 1e6;
  return [
    ['disk_wait_share', seconds('io')],
    ['memory_wait_share', seconds('memory')],
  ];
}

/** `statistics` is a cgroup's memory.stat in either version, or /proc/vmstat. `usedBytes` includes the page cache. */
export function memoryShortage(statistics: string, usedBytes: number, limitBytes: number): Reading[] {
  return [
    ['memory_limit_mb', limitBytes / BYTES_PER_MB],
    ['memory_full_share', usedBytes / limitBytes],
    ['memory_refaults_s', totalIn(statistics, /^workingset_refault\w* (\d+)/gm)],
  ];
}

/** From the text of /proc/net/dev. Loopback counts too, since that is how neighbours on one machine talk. */
export function networkCounters(procNetDev: string, isMachineWide: boolean): Counter[] {
  const interfaces = [...procNetDev.matchAll(/:\s*(\d+)(?:\s+\d+){7}\s+(\d+)/g)];
  if (interfaces.length === 0) return [];
  const totalMb = (group: number): number =>
    interfaces.reduce((bytes, match) => bytes + Number(match[group]), 0) / BYTES_PER_MB;
  return [counter('net_in_mb_s', totalMb(1), isMachineWide), counter('net_out_mb_s', totalMb(2), isMachineWide)];
}
