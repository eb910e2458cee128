import { accessSync, constants } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import type { ResolvedHost } from '../../../shared/study/hosts/kinds';
import { textIfPresent, tolerating } from '../../files/disk';
import { HostRefused } from '../errors';
import { Cgroup, type Controller, type OwnCgroups } from './processes/cgroup';

/** The kernel's shortest quota is a hundredth of its usual period. */
const FEWEST_CPUS = 0.01;

/** How a host's processes are held together and held down. Cgroups are given by their folders. */
export interface Limits {
  /** Of version 2. It finds, freezes and counts the processes. */
  readonly cgroup?: string;
  readonly cpu?: { readonly cgroup: string; readonly cpus: number };
  readonly memory?: { readonly cgroup: string; readonly megabytes: number };
  readonly pinning?: { readonly taskset: string; readonly processors: readonly number[] };
}

export interface LimitMeans {
  readonly cgroups: OwnCgroups;
  readonly taskset?: string;
  /** Those that the worker may use. */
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
  means: LimitMeans,
  neighbours: readonly Limits[],
): Limits {
  const pinning = cpus === undefined ? undefined : planPinning(cpus, means, neighbours);
  const needsQuota = cpus !== undefined && !(pinning && Number.isInteger(cpus));
  const controllers: Controller[] = [
    ...(needsQuota ? ['cpu' as const] : []),
    ...(megabytes ? ['memory' as const] : []),
  ];
  const inVersion2 = controllers.filter((controller) => !means.cgroups[controller]);
  const unifiedParent = parentWith(inVersion2, means.cgroups.unified);
  const cgroupFor = (controller: Controller, limit: string): string => {
    const parent = inVersion2.includes(controller) ? unifiedParent : means.cgroups[controller];
    if (parent && isWritable(parent)) return join(parent, name);
    throw new HostRefused(refusal(controller, limit));
  };
  return {
    cgroup: unifiedParent && join(unifiedParent, name),
    cpu: needsQuota ? { cgroup: cgroupFor('cpu', `cpus: ${cpus}`), cpus } : undefined,
    memory: megabytes ? { cgroup: cgroupFor('memory', `memory_mb: ${megabytes}`), megabytes } : undefined,
    pinning,
  };
}

/** Takes the processors that other hosts use least. Unlike a quota, pinning also shows in `nproc` and thread pools. */
function planPinning(cpus: number, means: LimitMeans, neighbours: readonly Limits[]): Limits['pinning'] {
  const { taskset, processors } = means;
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

/**
 * In version 2 a cgroup that holds processes cannot hand controllers down, so a limited host goes beside the worker's
 * cgroup when it cannot go beneath it.
 */
function parentWith(controllers: readonly Controller[], own: string | undefined): string | undefined {
  if (!own) return undefined;
  return (controllers.length > 0 ? [own, dirname(own)] : [own]).find((folder) => {
    const offered = new Cgroup(folder).read('cgroup.subtree_control').split(/\s+/);
    return isWritable(folder) && controllers.every((controller) => offered.includes(controller));
  });
}

function isWritable(cgroup: string): boolean {
  const canWrite = (path: string): boolean | undefined =>
    tolerating(['EACCES', 'EPERM', 'EROFS', 'ENOENT'], () => accessSync(path, constants.W_OK) ?? true);
  return [cgroup, join(cgroup, 'cgroup.procs')].every(canWrite);
}

function refusal(controller: Controller, limit: string): string {
  const cause = `This machine cannot enforce "${limit}" on a local host`;
  if (process.platform !== 'linux') return `${cause}: limits need Linux. Use a docker host, or remove the limit.`;
  const alternative = controller === 'cpu' ? 'ask for whole processors with taskset installed' : 'use a docker host';
  return (
    `${cause}: the worker may not make a cgroup with the ${controller} controller. ` +
    `Run Sonde as root or under "systemd-run --user --scope", or ${alternative}.`
  );
}
