import { existsSync, mkdirSync, readdirSync, rmdirSync, statSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { isWithin, textIfPresent, tolerating, unlessMissing } from '../../../files/disk';
import { readMounts } from '../snapshots/mounts';

export type Controller = 'cpu' | 'memory';

/** The folders of the worker's own cgroups: in version 2's one tree, and in version 1's tree for each controller. */
export type OwnCgroups = Readonly<Partial<Record<'unified' | Controller, string>>>;

export function findOwnCgroups(): OwnCgroups {
  const mounts = readMounts('utf8');
  const memberships = [...(textIfPresent('/proc/self/cgroup') ?? '').matchAll(/^\d+:([^:]*):(.*)$/gm)];
  const folderOf = (controller: Controller | ''): string | undefined => {
    const path = memberships.find(([, controllers]) => controllers.split(',').includes(controller))?.[2];
    if (!path) return undefined;
    const mount = mounts
      .filter(({ type, options }) =>
        controller ? type === 'cgroup' && options.includes(controller) : type === 'cgroup2',
      )
      .find(({ root }) => isWithin(path, root));
    return mount && join(mount.point, relative(mount.root, path));
  };
  return { unified: folderOf(''), cpu: folderOf('cpu'), memory: folderOf('memory') };
}

/** A control group, of either version. One that does not exist reads as empty. */
export class Cgroup {
  constructor(readonly folder: string) {}

  child(name: string): Cgroup {
    return new Cgroup(join(this.folder, name));
  }

  create(): void {
    tolerating(['EEXIST'], () => mkdirSync(this.folder));
  }

  has(file: string): boolean {
    return existsSync(join(this.folder, file));
  }

  set(file: string, value: string | number): void {
    writeFileSync(join(this.folder, file), String(value));
  }

  /** From a file of `key number` lines. */
  numberIn(file: string, key: string): number | undefined {
    const match = this.read(file).match(new RegExp(`^${key} (\\d+)$`, 'm'));
    return match ? Number(match[1]) : undefined;
  }

  /** The kernel takes some milliseconds over this, so it is kept off the event loop. */
  admit(pid: number): Promise<void> {
    return writeFile(join(this.folder, 'cgroup.procs'), String(pid));
  }

  /** With those of the groups beneath it. */
  pids(): number[] {
    const own = this.read('cgroup.procs').split('\n').map(Number);
    return [...own.filter((pid) => pid > 0), ...this.children().flatMap((child) => child.pids())];
  }

  /** False while a process is still on its way out. */
  remove(): boolean {
    for (const child of this.children()) child.remove();
    tolerating(['ENOENT', 'EBUSY'], () => rmdirSync(this.folder));
    return !existsSync(this.folder);
  }

  read(file: string): string {
    return tolerating(['ENODEV'], () => textIfPresent(join(this.folder, file))) ?? '';
  }

  private children(): Cgroup[] {
    // A folder has a link for each one inside it. That is far cheaper to ask than to list it, at every reading.
    if (statSync(this.folder, { throwIfNoEntry: false })?.nlink === 2) return [];
    const entries = unlessMissing(() => readdirSync(this.folder, { withFileTypes: true })) ?? [];
    return entries.filter((entry) => entry.isDirectory()).map(({ name }) => this.child(name));
  }
}

/** Undefined for a cgroup without a quota, which version 2 writes as "max" and version 1 as -1. */
export function quotaOf(cgroup: Cgroup): { readonly cores: number; readonly periodUs: number } | undefined {
  const text = cgroup.read('cpu.max') || `${cgroup.read('cpu.cfs_quota_us')} ${cgroup.read('cpu.cfs_period_us')}`;
  const [quotaUs, periodUs] = text.split(/\s+/).map(Number);
  return quotaUs > 0 ? { cores: quotaUs / periodUs, periodUs } : undefined;
}
