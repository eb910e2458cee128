import { BYTES_PER_MB, counter, networkCounters, TICKS_PER_SECOND } from '../counters';
import type { Counter } from '../host';

const SECTORS_PER_MB = BYTES_PER_MB / 512;

type Reading = readonly [name: Parameters<typeof counter>[0], value: number];

/** The lines of the files with this name, without the name. */
type LinesOf = (fileName: string) => string[];

/** Reads what `print_counters` printed: a container's own use, or else that of the whole machine. */
export function parseCounters(printed: string): Counter[] {
  const lines = printed.split('\n');
  const linesOf: LinesOf = (fileName) =>
    lines.flatMap((line) => {
      const colon = line.indexOf(':');
      return line.slice(0, colon).endsWith(fileName) ? [line.slice(colon + 1)] : [];
    });
  const isMachineWide = linesOf('/proc/stat').length > 0;
  const readContainer = linesOf('/cgroup/cpu.stat').length > 0 ? readCgroupV2 : readCgroupV1;
  const readings = isMachineWide ? readMachine(linesOf) : readContainer(linesOf);
  return [
    ...readings
      .filter(([, value]) => Number.isFinite(value))
      .map(([name, value]) => counter(name, value, isMachineWide)),
    ...networkCounters(linesOf('/proc/net/dev').join('\n'), isMachineWide),
  ];
}

/** The sum of the first group over the lines that match; NaN when none does. */
function total(lines: readonly string[], pattern: RegExp): number {
  const values = lines.flatMap((line) => pattern.exec(line)?.slice(1) ?? []);
  return values.length > 0 ? values.reduce((sum, value) => sum + Number(value), 0) : Number.NaN;
}

function readMachine(linesOf: LinesOf): Reading[] {
  const memory = linesOf('/proc/meminfo');
  const disks = linesOf('/stat').filter((line) => /^[\d\s]+$/.test(line));
  // The fourth and fifth fields are idle and waiting; the eighth was stolen by other guests.
  const busyTicks = total(linesOf('/proc/stat'), /^cpu +(\d+) (\d+) (\d+) \d+ \d+ (\d+) (\d+)/);
  return [
    ['cpu_cores', busyTicks / TICKS_PER_SECOND],
    ['memory_mb', (total(memory, /^MemTotal: +(\d+)/) - total(memory, /^MemAvailable: +(\d+)/)) / 1024],
    ['disk_read_mb_s', total(disks, /^\s*(?:\d+\s+){2}(\d+)/) / SECTORS_PER_MB],
    ['disk_write_mb_s', total(disks, /^\s*(?:\d+\s+){6}(\d+)/) / SECTORS_PER_MB],
  ];
}

// A disk is listed only from its first use, so no line means nothing read or written.
function readCgroupV2(linesOf: LinesOf): Reading[] {
  const disks = linesOf('/io.stat');
  return [
    ['cpu_cores', total(linesOf('/cpu.stat'), /^usage_usec (\d+)/) / 1e6],
    ['memory_mb', total(linesOf('/memory.stat'), /^(?:anon|shmem) (\d+)/) / BYTES_PER_MB],
    ['disk_read_mb_s', (total(disks, /rbytes=(\d+)/) || 0) / BYTES_PER_MB],
    ['disk_write_mb_s', (total(disks, /wbytes=(\d+)/) || 0) / BYTES_PER_MB],
  ];
}

function readCgroupV1(linesOf: LinesOf): Reading[] {
  const disks = linesOf('/blkio.throttle.io_service_bytes');
  return [
    ['cpu_cores', total(linesOf('/cpuacct.usage'), /^(\d+)/) / 1e9],
    ['memory_mb', total(linesOf('/memory.stat'), /^total_(?:rss|shmem) (\d+)/) / BYTES_PER_MB],
    ['disk_read_mb_s', (total(disks, / Read (\d+)/) || 0) / BYTES_PER_MB],
    ['disk_write_mb_s', (total(disks, / Write (\d+)/) || 0) / BYTES_PER_MB],
  ];
}
