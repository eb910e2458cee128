import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode, namesIn, readRecord, realPathOf, writeRecord } from '../../../files/disk';
import { HostLost, HostRefused } from '../../host';
import { Capture, TemporaryModes } from './capture';
import { filesOf, type Manifest } from './manifest';
import { Remover } from './remover';
import { Restoration } from './restoration';
import { rawPath } from './walk';

const MANIFEST_SUFFIX = '.json';

/**
 * The newest snapshot of some paths, kept in a folder as a manifest and copies of the files. A snapshot exists from
 * the moment that its manifest is renamed into place, and a copy is removed only once no manifest names it.
 */
export class Snapshots {
  private readonly copiesFolder: string;
  private readonly modes: TemporaryModes;

  /** `roots` are real paths, none inside another. */
  constructor(
    private readonly folder: string,
    private readonly roots: readonly string[],
  ) {
    this.copiesFolder = join(folder, 'copies');
    this.modes = new TemporaryModes(join(folder, 'borrowed-modes'));
  }

  has(id: string): boolean {
    return existsSync(this.manifestFile(id));
  }

  /** `mappedInodes` are the inode numbers of files that a process has mapped for writing. */
  async take(id: string, mappedInodes: ReadonlySet<number> = new Set()): Promise<void> {
    const diverted = this.divertedRoot();
    if (diverted) throw new HostRefused(`${diverted} Name the real folder under "snapshot:".`);
    mkdirSync(this.copiesFolder, { recursive: true, mode: 0o700 });
    const earlier = namesIn(this.folder)
      .filter((name) => name.endsWith(MANIFEST_SUFFIX))
      .map((name) => join(this.folder, name));
    let kept: Manifest = earlier.flatMap((file) => readRecord<Manifest>(file) ?? []);
    try {
      const manifest = await this.capture(kept, mappedInodes);
      writeRecord(this.manifestFile(id), manifest);
      kept = manifest;
      for (const file of earlier) if (file !== this.manifestFile(id)) rmSync(file, { force: true });
    } finally {
      // This runs after a failure too, or a snapshot that filled the disk would leave it full.
      await this.removeCopiesNotIn(kept);
    }
  }

  async restore(id: string): Promise<void> {
    const manifest = readRecord<Manifest>(this.manifestFile(id));
    if (!manifest) throw new HostLost(`The snapshot "${id}" is gone.`);
    const diverted = this.divertedRoot();
    if (diverted) throw new HostLost(`${diverted} A restore would write outside the snapshotted paths.`);
    this.modes.revert();
    const restoration = new Restoration(this.copiesFolder);
    for (const { root, entry } of manifest) {
      if (entry) mkdirSync(dirname(root), { recursive: true });
      await restoration.put(rawPath(root), entry);
    }
    restoration.finish();
  }

  private async capture(previous: Manifest, mappedInodes: ReadonlySet<number>): Promise<Manifest> {
    const { copiesFolder, modes } = this;
    const capture = new Capture({ copiesFolder, modes, mappedInodes, previousFiles: filesOf(previous) });
    const manifest: Manifest[number][] = [];
    modes.revert();
    try {
      for (const root of this.roots) manifest.push({ root, entry: await capture.entryAt(rawPath(root), '') });
      return manifest;
    } catch (error) {
      if (errorCode(error) !== 'EACCES') throw error;
      const { path } = error as NodeJS.ErrnoException;
      throw new HostRefused(`A snapshot cannot read ${path}. Make it readable, or set "snapshot: false".`);
    } finally {
      modes.revert();
    }
  }

  private async removeCopiesNotIn(manifest: Manifest): Promise<void> {
    const needed = new Set(filesOf(manifest).map(({ copy }) => copy));
    const unused = namesIn(this.copiesFolder).filter((name) => !needed.has(name));
    if (unused.length === 0) return;
    const remover = new Remover();
    for (const name of unused) await remover.remove(rawPath(join(this.copiesFolder, name)));
  }

  /** A sentence about a root that a script has pointed elsewhere, by making a link of a folder above it. */
  private divertedRoot(): string | undefined {
    const root = this.roots.find((path) => realPathOf(dirname(path)) !== dirname(path));
    return root && `A folder above the snapshot path ${root} has become a symbolic link.`;
  }

  private manifestFile(id: string): string {
    return join(this.folder, encodeURIComponent(id) + MANIFEST_SUFFIX);
  }
}
