import type { Stats } from 'node:fs';
import type { RawPath } from './walk';

interface Attributes {
  readonly name: string;
  readonly inode: string;
  readonly mode: number;
  readonly uid: number;
  readonly gid: number;
  readonly mtimeMs: number;
}

export interface FolderEntry extends Attributes {
  readonly kind: 'folder';
  readonly children: readonly ManifestEntry[];
}

export interface FileEntry extends Attributes {
  readonly kind: 'file';
  /** The name of the copy of its contents. Hard links to one file share it. */
  readonly copy: string;
  readonly sizeBytes: number;
  /** While the file has this stamp, it equals the copy. Absent when it could change without its stamp changing. */
  readonly stamp?: string;
}

interface LinkEntry extends Attributes {
  readonly kind: 'link';
  readonly target: RawPath;
}

/** An endpoint is a socket or a device. A restore keeps one that is there, but cannot make one again. */
interface SpecialEntry extends Attributes {
  readonly kind: 'fifo' | 'endpoint';
}

export type ManifestEntry = FolderEntry | FileEntry | LinkEntry | SpecialEntry;

/** One item for each snapshotted path, with no entry where nothing existed. */
export type Manifest = readonly { readonly root: string; readonly entry?: ManifestEntry }[];

export function inodeOf(stats: Stats): string {
  return `${stats.dev}:${stats.ino}`;
}

/** A stamp holds the change time, which every write moves and which, unlike the modification time, nobody can set. */
export function stampOf(stats: Stats): string {
  return `${stats.dev}:${stats.ino}:${stats.size}:${stats.ctimeMs}`;
}

export function filesOf(manifest: Manifest): FileEntry[] {
  const files: FileEntry[] = [];
  const collect = (entry?: ManifestEntry): void => {
    if (entry?.kind === 'file') files.push(entry);
    if (entry?.kind === 'folder') entry.children.forEach(collect);
  };
  for (const { entry } of manifest) collect(entry);
  return files;
}
