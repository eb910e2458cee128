export interface ProcessId {
  readonly pid: number;
  /** When it started. Process ids are reused, so only the pair names a process. */
  readonly started: number;
}

export interface ProcessInfo extends ProcessId {
  readonly parentPid: number;
  /** Its process group, from a table that needs it as proof because it `cannotSeeOpenFiles`. */
  readonly groupId?: number;
  /** `ended` is a zombie: it waits only for its parent to collect it. */
  readonly state: 'running' | 'stopped' | 'ended';
  /** It includes that of the children that the process has collected. */
  readonly cpuSeconds: number;
  /** The part of that time that was in the kernel. */
  readonly kernelSeconds?: number;
}

/** How a job's processes show whose they are. Daemons tend to wipe one of the two, but seldom both. */
export interface Marker {
  /** A `NAME=value` in the environment. */
  readonly variable: string;
  /** A file that they hold open as MARKER_DESCRIPTOR. */
  readonly file: string;
}

export const MARKER_DESCRIPTOR = 8;

export interface MemoryUse {
  readonly privateBytes: number;
  /** Files and shared memory, which other processes may hold too. */
  readonly sharedBytes: number;
}

interface DiskUse {
  readonly readBytes: number;
  readonly writtenBytes: number;
}

/** The machine's processes. Whatever cannot be had, of a process that is gone or another user's, is undefined. */
export interface ProcessTable {
  readonly cannotSeeOpenFiles?: boolean;
  /** For a table whose calls are slow: lists all processes without blocking, and answers the calls of `read` from that. */
  fromListing?<Value>(read: () => Value): Promise<Value>;
  /** Differs after a restart of the machine, when start times begin again. */
  bootId(): string;
  /** No process that starts from now on has an earlier start time. */
  now(): number;
  pids(): number[];
  /** Those of these processes that exist. */
  some(pids: readonly number[]): ProcessInfo[];
  /** Those of these processes that carry one of the markers. */
  marked(pids: readonly number[], markers: readonly Marker[]): number[];
  /** A process that cannot be read is left out. */
  memoryOf(pids: readonly number[]): MemoryUse[];
  /** It includes that of the children that the process has collected. */
  diskOf(pid: number): DiskUse | undefined;
  /** Inode numbers of the files that it has mapped for writing. */
  mappedInodesOf(pid: number): number[];
}

export function keyOf({ pid, started }: ProcessId): string {
  return `${pid}@${started}`;
}

/** The present state of those that still exist, and not of strangers that now have their ids. */
export function refreshed(table: ProcessTable, processes: readonly ProcessId[]): ProcessInfo[] {
  const keys = new Set(processes.map(keyOf));
  return table.some([...new Set(processes.map(({ pid }) => pid))]).filter((found) => keys.has(keyOf(found)));
}

export function isAlive({ state }: ProcessInfo): boolean {
  return state !== 'ended';
}
