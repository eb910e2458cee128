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
} as const;

export function counter(name: keyof typeof COUNTERS, value: number, isMachineWide = false): Counter {
  return { name, ...COUNTERS[name], value, isMachineWide };
}

/** From the text of /proc/net/dev. Loopback counts too, since that is how neighbours on one machine talk. */
export function networkCounters(procNetDev: string, isMachineWide: boolean): Counter[] {
  const interfaces = [...procNetDev.matchAll(/:\s*(\d+)(?:\s+\d+){7}\s+(\d+)/g)];
  if (interfaces.length === 0) return [];
  const totalMb = (group: number): number =>
    interfaces.reduce((bytes, match) => bytes + Number(match[group]), 0) / BYTES_PER_MB;
  return [counter('net_in_mb_s', totalMb(1), isMachineWide), counter('net_out_mb_s', totalMb(2), isMachineWide)];
}
