// Limits under cgroups of version 2, by systemd's rules: https://systemd.io/CGROUP_DELEGATION
import { basename, dirname } from 'node:path';
import { tolerating } from '../../files/disk';
import { Cgroup, type Controller } from './processes/cgroup';
import { createProcTable } from './processes/proc-table';

/** A group that holds processes cannot hand controllers down, so the worker moves into this one beneath it. */
const WORKER_LEAF = 'sonde-worker';

export const DELEGATION_ADVICE =
  'Start Sonde with "systemd-run --scope -p Delegate=yes", adding --user unless you are root, or in a service with Delegate=yes';

/** The group that was delegated to the worker, if it has the controllers. Sonde makes no group outside it. */
export function delegatedGroup(own: string, controllers: readonly Controller[]): string | undefined {
  const folder = basename(own) === WORKER_LEAF ? dirname(own) : own;
  return lacking(new Cgroup(folder), 'cgroup.controllers', controllers).length === 0 ? folder : undefined;
}

/** Makes the controllers available to the groups beneath `group`. */
export function handDown(group: Cgroup, controllers: readonly Controller[]): void {
  const missing = lacking(group, 'cgroup.subtree_control', controllers);
  if (missing.length === 0) return;
  // Only the machine's root group has no type, and it may hold processes.
  if (group.has('cgroup.type')) moveWorkerToLeaf(group);
  group.set('cgroup.subtree_control', missing.map((controller) => `+${controller}`).join(' '));
}

function lacking(group: Cgroup, file: string, controllers: readonly Controller[]): Controller[] {
  const listed = group.read(file).split(/\s+/);
  return controllers.filter((controller) => !listed.includes(controller));
}

/** What started the worker, such as npx, and what the worker started go with it. A stranger is never moved. */
function moveWorkerToLeaf(group: Cgroup): void {
  const members = createProcTable().some(group.read('cgroup.procs').split('\n').filter(Boolean).map(Number));
  const parents = new Map(members.map(({ pid, parentPid }) => [pid, parentPid]));
  const lineOf = (pid: number): number[] => (parents.has(pid) ? [pid, ...lineOf(parents.get(pid) as number)] : []);
  const stranger = members.find(({ pid }) => !lineOf(pid).includes(process.pid) && !lineOf(process.pid).includes(pid));
  if (stranger) throw new Error(`${group.folder} also holds the process ${stranger.pid}. ${DELEGATION_ADVICE}.`);
  const leaf = group.child(WORKER_LEAF);
  leaf.create();
  for (const { pid } of members) tolerating(['ESRCH'], () => leaf.set('cgroup.procs', pid));
}
