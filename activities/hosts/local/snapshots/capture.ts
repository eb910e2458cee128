import { randomUUID } from 'node:crypto';
import { appendFileSync, chmodSync, readlinkSync, rmSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { textIfPresent, tolerating } from '../../../files/disk';
import { cloneOrCopy, LARGE_FILE_BYTES } from './copy';
import { type FileEntry, inodeOf, type Manifest, type ManifestEntry, stampOf } from './manifest';
import { bytesOf, childNames, childOf, Pacer, type RawPath, statsOf } from './walk';

/** Timestamps advance in ticks: of up to 10 ms in the kernel, and of up to 2 s on filesystems that keep whole seconds. */
const FINE_TICK_MS = 20;
const COARSE_TICK_MS = 2000 + FINE_TICK_MS;

type Contents = Pick<FileEntry, 'copy' | 'sizeBytes' | 'stamp'>;

interface CaptureOptions {
  readonly copiesFolder: string;
  readonly previousFiles: readonly FileEntry[];
  /** Inode numbers of files mapped for writing, which can change without a new timestamp. */
  readonly mappedInodes: ReadonlySet<number>;
  readonly modes: TemporaryModes;
}

/** One walk over the snapshotted paths, which copies the files that no earlier snapshot holds. */
export class Capture {
  /** By stamp, which holds the inode. */
  private readonly previous: ReadonlyMap<string | undefined, Contents>;
  /** The files met so far by inode, so that a file's other hard links share its copy. */
  private readonly seen = new Map<string, FileEntry>();
  private readonly pacer = new Pacer();

  constructor(private readonly options: CaptureOptions) {
    this.previous = new Map(options.previousFiles.map((file) => [file.stamp, file]));
  }

  async entryAt(path: RawPath, name: string): Promise<ManifestEntry | undefined> {
    if (this.pacer.isDue) await this.pacer.rest();
    const stats = statsOf(path);
    if (!stats) return undefined;
    const { mode, uid, gid, mtimeMs } = stats;
    const inode = inodeOf(stats);
    if (stats.isFile()) {
      const twin = this.seen.get(inode);
      if (twin) return { ...twin, name };
      const { copy, sizeBytes, stamp } = this.previous.get(stampOf(stats)) ?? (await this.copy(path, stats));
      const file: FileEntry = { kind: 'file', name, inode, mode, uid, gid, mtimeMs, copy, sizeBytes, stamp };
      this.seen.set(inode, file);
      return file;
    }
    const attributes = { name, inode, mode, uid, gid, mtimeMs };
    if (stats.isDirectory()) return { kind: 'folder', ...attributes, children: await this.childrenOf(path, stats) };
    if (!stats.isSymbolicLink()) return { kind: stats.isFIFO() ? 'fifo' : 'endpoint', ...attributes };
    return { kind: 'link', ...attributes, target: readlinkSync(bytesOf(path), 'latin1') as RawPath };
  }

  private async childrenOf(folder: RawPath, stats: Stats): Promise<ManifestEntry[]> {
    this.options.modes.makeReadable(folder, stats);
    const children: ManifestEntry[] = [];
    for (const name of childNames(folder)) {
      const child = await this.entryAt(childOf(folder, name), name);
      if (child) children.push(child);
    }
    return children;
  }

  private async copy(path: RawPath, stats: Stats): Promise<Contents> {
    const stamp = this.options.mappedInodes.has(stats.ino) ? undefined : await settledStamp(stats);
    const copy = randomUUID();
    this.options.modes.makeReadable(path, stats);
    await cloneOrCopy(bytesOf(path), join(this.options.copiesFolder, copy), stats.size);
    return { copy, sizeBytes: stats.size, stamp };
  }
}

/** A file written in the current tick could be written again with the same stamp, so that stamp proves nothing. */
async function settledStamp(stats: Stats): Promise<string | undefined> {
  const tickEndMs = stats.ctimeMs + (stats.ctimeMs % 1000 === 0 ? COARSE_TICK_MS : FINE_TICK_MS);
  const waitMs = tickEndMs - Date.now();
  const isWorthWaiting = stats.size > LARGE_FILE_BYTES && waitMs > 0 && waitMs <= FINE_TICK_MS + 1;
  if (isWorthWaiting) await setTimeout(waitMs + 2);
  return Date.now() > tickEndMs ? stampOf(stats) : undefined;
}

/**
 * The manifest with the stamps of the files that a restore has just put back, so that neither the next snapshot nor the
 * next restore copies them again. `placed` gives the path of each copy.
 */
export async function restamp(manifest: Manifest, placed: ReadonlyMap<string, RawPath>): Promise<Manifest> {
  const pacer = new Pacer();
  const stamps = new Map<string, string | undefined>();
  for (const [copy, path] of placed) {
    if (pacer.isDue) await pacer.rest();
    const stats = tolerating(['EACCES'], () => statsOf(path));
    stamps.set(copy, stats && (await settledStamp(stats)));
  }
  const renew = (entry: ManifestEntry): ManifestEntry => {
    if (entry.kind === 'folder') return { ...entry, children: entry.children.map(renew) };
    return entry.kind === 'file' ? { ...entry, stamp: stamps.get(entry.copy) } : entry;
  };
  return manifest.map(({ root, entry }) => ({ root, entry: entry && renew(entry) }));
}

type ModeChange = readonly [path: RawPath, inode: string, mode: number];

/** Makes unreadable files readable for a snapshot. Each change is recorded first, so that it is undone after a crash. */
export class TemporaryModes {
  private readonly uid = process.geteuid?.();

  constructor(private readonly journal: string) {}

  makeReadable(path: RawPath, stats: Stats): void {
    const needed = stats.isDirectory() ? 0o500 : 0o400;
    if ((stats.mode & needed) === needed || stats.uid !== this.uid || this.uid === 0) return;
    const change: ModeChange = [path, inodeOf(stats), stats.mode];
    appendFileSync(this.journal, `${JSON.stringify(change)}\n`);
    chmodSync(bytesOf(path), stats.mode | needed);
  }

  revert(): void {
    const lines = textIfPresent(this.journal)?.split('\n').slice(0, -1);
    if (!lines) return;
    for (const line of lines.reverse()) {
      const [path, inode, mode]: ModeChange = JSON.parse(line);
      const stats = tolerating(['EACCES', 'ENOTDIR'], () => statsOf(path));
      if (stats && inodeOf(stats) === inode) chmodSync(bytesOf(path), mode);
    }
    rmSync(this.journal);
  }
}
