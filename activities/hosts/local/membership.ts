import { appendFileSync } from 'node:fs';
import { textIfPresent, tolerating, unlessMissing } from '../../files/disk';
import { GRACE_SECONDS } from '../job-rules';
import { pollLocally } from '../poll';
import type { HostFolder, JobFolder } from './folder';
import {
  isAlive,
  keyOf,
  type ProcessId,
  type ProcessInfo,
  type ProcessTable,
  refreshed,
} from './processes/process-table';

const KILL_TIMEOUT_MS = 30_000;

/** Writes down processes as a job's, so that they are known whatever they later do to their parents and markers. */
export function recordMembers(job: JobFolder, processes: readonly ProcessId[]): void {
  const lines = processes.map((member) => `${keyOf(member)}\n`).join('');
  // Processes must still be ended after their host's folder is deleted.
  unlessMissing(() => appendFileSync(job.marker.file, lines));
}

function recordedMembers(job: JobFolder): ProcessId[] {
  const lines = (textIfPresent(job.marker.file) ?? '').matchAll(/^(\d+)@(\d+)\n/gm);
  return [...lines].map(([, pid, started]) => ({ pid: Number(pid), started: Number(started) }));
}

/**
 * Says which live processes are a host's. The only proofs are a job's cgroup, its marker, a recorded id with its
 * start time, and descending from a process that has one of these, or being in the process group that it leads.
 */
export class Membership {
  /** Ids of processes older than the host. One is forgotten as soon as it is seen to be free. */
  private olderPids = new Set<number>();

  constructor(
    private readonly host: HostFolder,
    readonly table: ProcessTable,
  ) {}

  /** Cheap enough for every reading of telemetry: it looks no further than the cgroup, or skips older processes. */
  of(jobs: readonly JobFolder[]): ProcessInfo[] {
    if (!this.host.cgroup) return this.find(jobs, this.olderPids);
    return this.table.some(jobs.flatMap((job) => job.cgroup?.pids() ?? [])).filter(isAlive);
  }

  /** Tries every proof, so it also finds a process that left the cgroup, as `su` does under systemd. */
  search(jobs: readonly JobFolder[]): ProcessInfo[] {
    return this.find(jobs, new Set());
  }

  survivorsOf(processes: readonly ProcessId[]): ProcessInfo[] {
    return refreshed(this.table, processes).filter(isAlive);
  }

  /** For what is read while a job is timed. Its answer is a moment old, so nothing may be signalled on the strength of it. */
  async withoutBlocking<Value>(read: () => Value): Promise<Awaited<Value>> {
    return await (this.table.fromListing ? this.table.fromListing(read) : read());
  }

  private find(jobs: readonly JobFolder[], skipped: ReadonlySet<number>): ProcessInfo[] {
    if (jobs.length === 0) return [];
    const candidates = this.youngerThanHost(skipped).filter(isAlive);
    const recorded = new Set(jobs.flatMap(recordedMembers).map(keyOf));
    const proven = new Set([
      ...jobs.flatMap((job) => job.cgroup?.pids() ?? []),
      ...candidates.filter((each) => recorded.has(keyOf(each))).map(({ pid }) => pid),
    ]);
    const others = candidates.map(({ pid }) => pid).filter((pid) => !proven.has(pid));
    const markers = jobs.map(({ marker }) => marker);
    for (const pid of this.table.marked(others, markers)) proven.add(pid);
    // A Set's loop also visits what is added on the way.
    for (const pid of proven) {
      for (const each of candidates) if (each.parentPid === pid || each.groupId === pid) proven.add(each.pid);
    }
    return candidates.filter(({ pid }) => proven.has(pid));
  }

  private youngerThanHost(skipped: ReadonlySet<number>): ProcessInfo[] {
    const pids = this.table.pids();
    const read = this.table.some(pids.filter((pid) => !skipped.has(pid)));
    const isOlder = ({ started }: ProcessInfo): boolean => started < this.host.record.notBefore;
    this.olderPids = new Set([
      ...pids.filter((pid) => skipped.has(pid)),
      ...read.filter(isOlder).map(({ pid }) => pid),
    ]);
    return read.filter((each) => !isOlder(each));
  }
}

/** The caller must have just shown these processes to be ours, with no wait since, because ids are reused. */
export function signalAll(processes: readonly ProcessId[], signal: NodeJS.Signals): void {
  for (const { pid } of processes) tolerating(['ESRCH', 'EPERM'], () => process.kill(pid, signal));
}

/** Ends every process of these jobs, and returns once they are gone. */
export async function endProcesses(membership: Membership, jobs: readonly JobFolder[]): Promise<void> {
  const members = membership.search(jobs);
  if (members.length === 0) return;
  // They are recorded first, since a child that outlives its parent can no longer be found by descent.
  recordMembers(jobs[0], members);
  signalAll(members, 'SIGTERM');
  signalAll(members, 'SIGCONT');
  await pollLocally(() => membership.survivorsOf(members).length === 0, 1000 * GRACE_SECONDS);
  if (await pollLocally(() => killRemaining(membership, jobs) === 0, KILL_TIMEOUT_MS)) return;
  const pids = membership.search(jobs).map(({ pid }) => pid);
  throw new Error(`These processes did not end on SIGKILL: ${pids.join(', ')}. They may be another user's.`);
}

/** Returns how many processes were left to kill. */
function killRemaining(membership: Membership, jobs: readonly JobFolder[]): number {
  const remaining = membership.search(jobs);
  if (remaining.length === 0) return 0;
  recordMembers(jobs[0], remaining);
  signalAll(remaining, 'SIGKILL');
  // This also reaches what forks faster than it can be listed, and what `sudo` started.
  for (const { cgroup } of jobs) if (cgroup?.has('cgroup.kill')) cgroup.set('cgroup.kill', 1);
  return remaining.length;
}
