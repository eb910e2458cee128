import { appendFileSync } from 'node:fs';
import { textIfPresent } from '../../../snapshots/disk';
import type { HostFolder, JobFolder } from '../folder';
import { isAlive, keyOf, type ProcessId, type ProcessInfo, type ProcessTable, refreshed } from './process-table';

/** Writes down processes as a job's, so that they are known whatever they later do to their parents and markers. */
export function enrol(job: JobFolder, processes: readonly ProcessId[]): void {
  appendFileSync(job.marker.file, processes.map((member) => `${keyOf(member)}\n`).join(''));
}

function enrolledIn(job: JobFolder): ProcessId[] {
  const lines = (textIfPresent(job.marker.file) ?? '').matchAll(/^(\d+)@(\d+)\n/gm);
  return [...lines].map(([, pid, started]) => ({ pid: Number(pid), started: Number(started) }));
}

/**
 * Says which live processes are a host's. The only proofs are a job's cgroup, its marker, a recorded id with its
 * start time, and descent from a process that has one of these.
 */
export class Membership {
  constructor(
    private readonly host: HostFolder,
    readonly table: ProcessTable,
  ) {}

  /** Cheap where there is a cgroup, since it looks no further. */
  of(jobs: readonly JobFolder[]): ProcessInfo[] {
    if (!this.host.cgroup) return this.search(jobs);
    return this.table.some(jobs.flatMap((job) => job.cgroup?.pids() ?? [])).filter(isAlive);
  }

  /** By every proof, and so it also finds what left the cgroup, as `su` does under systemd. */
  search(jobs: readonly JobFolder[]): ProcessInfo[] {
    if (jobs.length === 0) return [];
    const candidates = this.table.all().filter((each) => isAlive(each) && each.started >= this.host.record.notBefore);
    const inCgroup = new Set(jobs.flatMap((job) => job.cgroup?.pids() ?? []));
    const enrolled = new Set(jobs.flatMap(enrolledIn).map(keyOf));
    const markers = jobs.map(({ marker }) => marker);
    const isProven = (each: ProcessInfo): boolean =>
      inCgroup.has(each.pid) || enrolled.has(keyOf(each)) || this.table.markerOf(each.pid, markers) !== undefined;
    return withDescendants(candidates.filter(isProven), candidates);
  }

  /** Those that still live. */
  survivorsOf(processes: readonly ProcessId[]): ProcessInfo[] {
    return refreshed(this.table, processes).filter(isAlive);
  }
}

function withDescendants(ancestors: readonly ProcessInfo[], candidates: readonly ProcessInfo[]): ProcessInfo[] {
  const family = new Set(ancestors);
  // A Set's loop also visits what is added on the way.
  for (const { pid } of family) for (const each of candidates) if (each.parentPid === pid) family.add(each);
  return [...family];
}
