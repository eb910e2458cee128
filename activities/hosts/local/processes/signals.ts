import { tolerating } from '../../../files/disk';
import type { JobFolder } from '../folder';
import { enrol, type Membership } from './membership';
import { pollUntil } from './poll';
import type { ProcessId } from './process-table';

/** Time to flush files and free shared memory, between SIGTERM and SIGKILL. */
const GRACE_MS = 2000;
const KILL_TIMEOUT_MS = 30_000;

/** Only for processes that were shown to be ours a moment ago, with no wait in between. */
export function signalAll(processes: readonly ProcessId[], signal: NodeJS.Signals): void {
  for (const { pid } of processes) tolerating(['ESRCH', 'EPERM'], () => process.kill(pid, signal));
}

/** Ends every process of these jobs, and returns once they are gone. */
export async function endProcesses(membership: Membership, jobs: readonly JobFolder[]): Promise<void> {
  const members = membership.search(jobs);
  if (members.length === 0) return;
  // A child that outlives its parent is no longer anyone's descendant.
  enrol(jobs[0], members);
  signalAll(members, 'SIGTERM');
  signalAll(members, 'SIGCONT');
  await pollUntil(() => membership.survivorsOf(members).length === 0, GRACE_MS);
  if (await pollUntil(() => killRemaining(membership, jobs) === 0, KILL_TIMEOUT_MS)) return;
  const pids = membership.search(jobs).map(({ pid }) => pid);
  throw new Error(`These processes did not end on SIGKILL: ${pids.join(', ')}. They may be another user's.`);
}

/** How many there were. */
function killRemaining(membership: Membership, jobs: readonly JobFolder[]): number {
  const remaining = membership.search(jobs);
  if (remaining.length === 0) return 0;
  enrol(jobs[0], remaining);
  signalAll(remaining, 'SIGKILL');
  // This also reaches what forks faster than it can be listed, and what `sudo` started.
  for (const { cgroup } of jobs) if (cgroup?.has('cgroup.kill')) cgroup.set('cgroup.kill', 1);
  return remaining.length;
}
