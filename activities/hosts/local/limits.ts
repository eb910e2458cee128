import { execFile } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { ResolvedHost } from '../../../shared/study/hosts/kinds';
import { textIfPresent, tolerating } from '../../files/disk';
import { BYTES_PER_MB } from '../counters';
import { HostRefused } from '../host';
import { pollLocally } from '../poll';
import { DELEGATION_ADVICE, delegatedGroup, handDown } from './delegation';
import type { JobFolder } from './folder';
import { Cgroup, type Controller, type OwnCgroups } from './processes/cgroup';

/** The kernel's shortest quota is a hundredth of its usual period. */
const FEWEST_CPUS = 0.01;
const QUOTA_PERIOD_US = 100_000;
const REMOVAL_TIMEOUT_MS = 5000;

/** How a host's processes are grouped and limited. Cgroups are given by their folders. */
export interface HostLimits {
  /** The host's cgroup of version 2, by which its processes are found, frozen and counted. */
  readonly cgroup?: string;
  readonly cpu?: { readonly cgroup: string; readonly cpus: number };
  readonly memory?: { readonly cgroup: string; readonly megabytes: number };
  readonly pinning?: { readonly taskset: string; readonly processors: readonly number[] };
}

export interface LimitTools {
  readonly cgroups: OwnCgroups;
  readonly taskset?: string;
  /** The processors that the worker may use. */
  readonly processors: readonly number[];
}

export function allowedProcessors(): number[] {
  const list = textIfPresent('/proc/self/status')?.match(/^Cpus_allowed_list:\s*(\S+)/m)?.[1];
  return (list ?? `0-${availableParallelism() - 1}`).split(',').flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
}

/** Decides how to enforce what the host asks for, and makes nothing. Throws HostRefused when there is no way. */
export function planLimits(
  { cpus, memory_mb: megabytes }: ResolvedHost<'local'>,
  name: string,
  tools: LimitTools,
  neighbours: readonly HostLimits[],
): HostLimits {
  const pinning = cpus === undefined ? undefined : planPinning(cpus, tools, neighbours);
  const needsQuota = cpus !== undefined && !(pinning && Number.isInteger(cpus));
  const controllers: Controller[] = [
    ...(needsQuota ? ['cpu' as const] : []),
    ...(megabytes ? ['memory' as const] : []),
  ];
  const inVersion2 = controllers.filter((controller) => !tools.cgroups[controller]);
  const unifiedParent = parentWith(inVersion2, tools.cgroups.unified);
  const cgroupFor = (controller: Controller, limit: string): string => {
    const parent = inVersion2.includes(controller) ? unifiedParent : tools.cgroups[controller];
    if (parent && isWritable(parent)) return join(parent, name);
    throw new HostRefused(refusal(controller, limit, inVersion2.includes(controller)));
  };
  return {
    cgroup: unifiedParent && join(unifiedParent, name),
    cpu: needsQuota ? { cgroup: cgroupFor('cpu', `cpus: ${cpus}`), cpus } : undefined,
    memory: megabytes ? { cgroup: cgroupFor('memory', `memory_mb: ${megabytes}`), megabytes } : undefined,
    pinning,
  };
}

/** Takes the processors that other hosts use least. Unlike a quota, pinning also shows in `nproc` and thread pools. */
function planPinning(cpus: number, tools: LimitTools, neighbours: readonly HostLimits[]): HostLimits['pinning'] {
  const { taskset, processors } = tools;
  if (cpus < FEWEST_CPUS || cpus > processors.length) {
    throw new HostRefused(
      `A local host cannot have "cpus: ${cpus}": this worker can give from ${FEWEST_CPUS} to ${processors.length}. ` +
        'Keep the space within that, or use a larger machine.',
    );
  }
  const users = (processor: number): number =>
    neighbours.filter(({ pinning }) => pinning?.processors.includes(processor)).length;
  const leastUsed = processors.toSorted((one, other) => users(one) - users(other));
  return taskset ? { taskset, processors: leastUsed.slice(0, Math.ceil(cpus)) } : undefined;
}

function parentWith(controllers: readonly Controller[], own: string | undefined): string | undefined {
  const folder = own && delegatedGroup(own, controllers);
  return folder && isWritable(folder) ? folder : undefined;
}

function isWritable(cgroup: string): boolean {
  const canWrite = (path: string): boolean | undefined =>
    tolerating(['EACCES', 'EPERM', 'EROFS', 'ENOENT'], () => accessSync(path, constants.W_OK) ?? true);
  return [cgroup, join(cgroup, 'cgroup.procs')].every(canWrite);
}

function refusal(controller: Controller, limit: string, isVersion2: boolean): string {
  const cause = `This machine cannot enforce "${limit}" on a local host`;
  if (process.platform !== 'linux') return `${cause}: limits need Linux. Use a docker host, or remove the limit.`;
  const alternative = controller === 'cpu' ? 'ask for whole processors with taskset installed' : 'use a docker host';
  return (
    `${cause}: the worker may not make a cgroup with the ${controller} controller. ` +
    `${isVersion2 ? DELEGATION_ADVICE : 'Run Sonde as root'}, or ${alternative}.`
  );
}

function cgroupsOf({ cgroup, cpu, memory }: HostLimits): Cgroup[] {
  return [...new Set([cgroup, cpu?.cgroup, memory?.cgroup])].flatMap((folder) => (folder ? [new Cgroup(folder)] : []));
}

export function createCgroups(limits: HostLimits): void {
  const { cgroup, cpu, memory } = limits;
  const inVersion2 = (['cpu', 'memory'] as const).filter((each) => cgroup && limits[each]?.cgroup === cgroup);
  if (cgroup) handDown(new Cgroup(dirname(cgroup)), inVersion2);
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

/** Swap is forbidden too, where the kernel accounts for it, or a host over its limit would only get slower. */
function limitMemory(cgroup: Cgroup, megabytes: number, isVersion2: boolean): void {
  const bytes = Math.round(megabytes * BYTES_PER_MB);
  cgroup.set(isVersion2 ? 'memory.max' : 'memory.limit_in_bytes', bytes);
  const swap = isVersion2 ? { 'memory.swap.max': 0 } : { 'memory.memsw.limit_in_bytes': bytes, 'memory.swappiness': 0 };
  for (const [file, value] of Object.entries(swap)) if (cgroup.has(file)) cgroup.set(file, value);
}

/** Puts a job's first process under the host's limits. Its children inherit them. */
export async function applyLimits(pid: number, job: JobFolder, limits: HostLimits): Promise<void> {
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
export function outOfMemoryKills({ cgroup, memory }: HostLimits): number {
  if (!memory) return 0;
  const file = memory.cgroup === cgroup ? 'memory.events' : 'memory.oom_control';
  return new Cgroup(memory.cgroup).numberIn(file, 'oom_kill') ?? 0;
}

export async function removeCgroups(limits: HostLimits): Promise<void> {
  for (const cgroup of cgroupsOf(limits)) {
    if (!(await pollLocally(() => cgroup.remove(), REMOVAL_TIMEOUT_MS)))
      throw new Error(`The cgroup ${cgroup.folder} still holds a process.`);
  }
}
