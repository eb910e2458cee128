import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { BYTES_PER_MB } from '../counters';
import type { JobFolder } from './folder';
import type { Limits } from './limits';
import { Cgroup } from './processes/cgroup';
import { pollUntil } from './processes/poll';

const QUOTA_PERIOD_US = 100_000;
const REMOVAL_TIMEOUT_MS = 5000;

function cgroupsOf({ cgroup, cpu, memory }: Limits): Cgroup[] {
  return [...new Set([cgroup, cpu?.cgroup, memory?.cgroup])].flatMap((folder) => (folder ? [new Cgroup(folder)] : []));
}

export function createCgroups(limits: Limits): void {
  const { cgroup, cpu, memory } = limits;
  for (const each of cgroupsOf(limits)) each.create();
  if (cpu) limitCpu(new Cgroup(cpu.cgroup), cpu.cpus, cpu.cgroup === cgroup);
  if (memory) limitMemory(new Cgroup(memory.cgroup), memory.megabytes, memory.cgroup === cgroup);
}

function limitCpu(cgroup: Cgroup, cpus: number, isVersion2: boolean): void {
  const quotaUs = Math.round(cpus * QUOTA_PERIOD_US);
  if (isVersion2) {
    cgroup.set('cpu.max', `${quotaUs} ${QUOTA_PERIOD_US}`);
  } else {
    cgroup.set('cpu.cfs_period_us', QUOTA_PERIOD_US);
    cgroup.set('cpu.cfs_quota_us', quotaUs);
  }
}

/** Swap is closed too, where the kernel accounts for it: else a host over its limit would only get slower. */
function limitMemory(cgroup: Cgroup, megabytes: number, isVersion2: boolean): void {
  const bytes = Math.round(megabytes * BYTES_PER_MB);
  cgroup.set(isVersion2 ? 'memory.max' : 'memory.limit_in_bytes', bytes);
  const swap = isVersion2 ? { 'memory.swap.max': 0 } : { 'memory.memsw.limit_in_bytes': bytes, 'memory.swappiness': 0 };
  for (const [file, value] of Object.entries(swap)) if (cgroup.has(file)) cgroup.set(file, value);
}

/** Puts a job's first process under the host's limits. Its children inherit them. */
export async function confine(pid: number, job: JobFolder, limits: Limits): Promise<void> {
  job.cgroup?.create();
  const cgroups = cgroupsOf({ ...limits, cgroup: undefined }).filter(({ folder }) => folder !== limits.cgroup);
  const { pinning } = limits;
  await Promise.all([
    job.cgroup?.admit(pid),
    ...cgroups.map((cgroup) => cgroup.admit(pid)),
    pinning && promisify(execFile)(pinning.taskset, ['-pc', pinning.processors.join(','), String(pid)]),
  ]);
}

/** How many of the host's processes the kernel has killed for passing `memory_mb`. */
export function outOfMemoryKills({ cgroup, memory }: Limits): number {
  if (!memory) return 0;
  const file = memory.cgroup === cgroup ? 'memory.events' : 'memory.oom_control';
  return new Cgroup(memory.cgroup).numberIn(file, 'oom_kill') ?? 0;
}

export async function removeCgroups(limits: Limits): Promise<void> {
  for (const cgroup of cgroupsOf(limits)) {
    if (!(await pollUntil(() => cgroup.remove(), REMOVAL_TIMEOUT_MS)))
      throw new Error(`The cgroup ${cgroup.folder} still holds a process.`);
  }
}
