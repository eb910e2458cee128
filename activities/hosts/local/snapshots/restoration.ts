import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  lchownSync,
  linkSync,
  lutimesSync,
  mkdirSync,
  readlinkSync,
  type Stats,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { tolerating } from '../../../files/disk';
import { cloneOrCopy } from './copy';
import { type FileEntry, type FolderEntry, inodeOf, type ManifestEntry, stampOf } from './manifest';
import { Remover, unlockFolder } from './remover';
import { bytesOf, childNames, childOf, Pacer, type RawPath, statsOf } from './walk';

/** Times are set to the microsecond. */
const TIME_PRECISION_MS = 0.002;

/**
 * Makes a tree match its snapshot. Whatever differs is unlinked and made anew, never written to, so no link that a
 * script left can carry a write elsewhere. It needs no record of its progress: after a crash it just runs again.
 */
export class Restoration {
  /** Where each copy was first put back, for the file's other hard links. */
  readonly placed = new Map<string, RawPath>();
  private readonly folders: { readonly path: RawPath; readonly entry: FolderEntry }[] = [];
  private readonly remover = new Remover();
  private readonly pacer = new Pacer();

  constructor(private readonly copiesFolder: string) {}

  async put(path: RawPath, entry: ManifestEntry | undefined): Promise<void> {
    if (this.pacer.isDue) await this.pacer.rest();
    if (!entry) return this.remover.remove(path);
    if (entry.kind === 'folder') return this.putFolder(path, entry);
    const stats = statsOf(path);
    if (!stats || !this.isIntact(path, stats, entry)) {
      await this.remover.remove(path);
      await this.make(path, entry);
    }
    if (entry.kind === 'file' && !this.placed.has(entry.copy)) this.placed.set(entry.copy, path);
  }

  /** Folders get their modes last, since a hard link may need a way into one that is closed. */
  finish(): void {
    for (const { path, entry } of this.folders) setAttributes(path, entry);
  }

  private async putFolder(path: RawPath, entry: FolderEntry): Promise<void> {
    const stats = statsOf(path);
    if (stats?.isDirectory()) {
      if (inodeOf(stats) !== entry.inode) this.remover.refuseMount(path);
      unlockFolder(path, stats);
    } else {
      await this.remover.remove(path);
      mkdirSync(bytesOf(path), 0o700);
    }
    const wanted = new Set(entry.children.map(({ name }) => name));
    for (const name of childNames(path)) if (!wanted.has(name)) await this.remover.remove(childOf(path, name));
    for (const child of entry.children) await this.put(childOf(path, child.name), child);
    this.folders.push({ path, entry });
  }

  private isIntact(path: RawPath, stats: Stats, entry: ManifestEntry): boolean {
    if (entry.kind === 'file') {
      const first = this.placed.get(entry.copy);
      return first ? statsOf(first)?.ino === stats.ino : stampOf(stats) === entry.stamp;
    }
    const isSame = inodeOf(stats) === entry.inode && stats.mode === entry.mode && hasOwner(stats, entry);
    return isSame && (entry.kind !== 'link' || readlinkSync(bytesOf(path), 'latin1') === entry.target);
  }

  private async make(path: RawPath, entry: ManifestEntry): Promise<void> {
    if (entry.kind === 'endpoint') return;
    if (entry.kind === 'file') await this.makeFile(path, entry);
    if (entry.kind === 'link') symlinkSync(bytesOf(entry.target), bytesOf(path));
    // Node cannot make a FIFO, nor pass an argument that is not UTF-8.
    if (entry.kind === 'fifo') execFileSync('xargs', ['-0', 'mkfifo'], { input: bytesOf(path) });
    setAttributes(path, entry);
  }

  private async makeFile(path: RawPath, { copy, sizeBytes }: FileEntry): Promise<void> {
    const first = this.placed.get(copy);
    if (first) linkSync(bytesOf(first), bytesOf(path));
    else await cloneOrCopy(join(this.copiesFolder, copy), bytesOf(path), sizeBytes);
  }
}

function hasOwner(stats: Stats, entry: ManifestEntry): boolean {
  return stats.uid === entry.uid && stats.gid === entry.gid;
}

function setAttributes(path: RawPath, entry: ManifestEntry): void {
  const stats = statsOf(path);
  if (!stats) return;
  const bytes = bytesOf(path);
  const isOwned = hasOwner(stats, entry);
  // Only root may give a file away, or set the time of another's folder.
  if (!isOwned) tolerating(['EPERM'], () => lchownSync(bytes, entry.uid, entry.gid));
  // A change of owner clears the set-user-ID bit.
  if (entry.kind !== 'link' && (!isOwned || stats.mode !== entry.mode)) chmodSync(bytes, entry.mode);
  if (Math.abs(stats.mtimeMs - entry.mtimeMs) < TIME_PRECISION_MS) return;
  tolerating(['EPERM'], () => lutimesSync(bytes, stats.atime, secondsOf(entry.mtimeMs)));
}

/** The time is given as text, since Node takes a negative number, a time before 1970, to mean now. */
function secondsOf(timeMs: number): string {
  return String(timeMs / 1000);
}
