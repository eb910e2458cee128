import { appendFileSync } from 'node:fs';
import { textIfPresent, unlessMissing } from '../../../files/disk';
import type { HostFolder, JobFolder } from '../folder';
import { isAlive, keyOf, type ProcessId, type ProcessInfo, type ProcessTable, refreshed } from './process-table';

/** Writes down processes as a job's, so that they are known whatever they later do to their parents and markers. */
export function enrol(job: JobFolder, processes: readonly ProcessId[]): void {
  const lines = processes.map((member) => `${keyOf(member)}\n`).join('');
  // Processes must still be ended after their host's folder is deleted.
  unlessMissing(() => appendFileSync(job.marker.file, lines));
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
  /** Ids of processes older than the host. One is forgotten as soon as it is seen to be free. */
  private elders = new Set<number>();

  constructor(
    private readonly host: HostFolder,
    readonly table: ProcessTable,
  ) {}

  /** Cheap enough for every reading of telemetry: it looks no further than the cgroup, or skips known strangers. */
  of(jobs: readonly JobFolder[]): ProcessInfo[] {
    if (!this.host.cgroup) return this.find(jobs, this.elders);
    return this.table.some(jobs.flatMap((job) => job.cgroup?.pids() ?? [])).filter(isAlive);
  }

  /** By every proof, and so it also finds what left the cgroup, as `su` does under systemd. */
  search(jobs: readonly JobFolder[]): ProcessInfo[] {
    return this.find(jobs, new Set());
  }

  /** Those that still live. */
  survivorsOf(processes: readonly ProcessId[]): ProcessInfo[] {
    return refreshed(this.table, processes).filter(isAlive);
  }

  private find(jobs: readonly JobFolder[], skipped: ReadonlySet<number>): ProcessInfo[] {
    if (jobs.length === 0) return [];
    const candidates = this.youngerThanHost(skipped).filter(isAlive);
    const enrolled = new Set(jobs.flatMap(enrolledIn).map(keyOf));
    const proven = new Set([
      ...jobs.flatMap((job) => job.cgroup?.pids() ?? []),
      ...candidates.filter((each) => enrolled.has(keyOf(each))).map(({ pid }) => pid),
    ]);
    const others = candidates.map(({ pid }) => pid).filter((pid) => !proven.has(pid));
    const markers = jobs.map(({ marker }) => marker);
    for (const pid of this.table.marked(others, markers)) proven.add(pid);
    // A Set's loop also visits what is added on the way.
    for (const pid of proven) for (const each of candidates) if (each.parentPid === pid) proven.add(each.pid);
    return candidates.filter(({ pid }) => proven.has(pid));
  }

  private youngerThanHost(skipped: ReadonlySet<number>): ProcessInfo[] {
    const pids = this.table.pids();
    const read = this.table.some(pids.filter((pid) => !skipped.has(pid)));
    const isElder = ({ started }: ProcessInfo): boolean => started < this.host.record.notBefore;
    this.elders = new Set([...pids.filter((pid) => skipped.has(pid)), ...read.filter(isElder).map(({ pid }) => pid)]);
    return read.filter((each) => !isElder(each));
  }
}
