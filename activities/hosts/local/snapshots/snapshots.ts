import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode, namesIn, readRecord, realPathOf, writeRecord } from '../../../files/disk';
import { HostLost, HostRefused } from '../../host';
import { Capture, restamp, TemporaryModes } from './capture';
import { filesOf, type Manifest } from './manifest';
import { Remover } from './remover';
import { Restoration } from './restoration';
import { rawPath } from './walk';

const MANIFEST_SUFFIX = '.json';
/** No step's id starts with this. */
const LAYER_PREFIX = '#';

export function layerId(layer: number): string {
  return LAYER_PREFIX + layer;
}

/** NaN for a snapshot that is no layer. */
function layerOf(id: string): number {
  return id.startsWith(LAYER_PREFIX) ? Number(id.slice(LAYER_PREFIX.length)) : Number.NaN;
}

/**
 * The newest snapshot of some paths, and their layers, kept in a folder as manifests that share copies of the files. A
 * snapshot exists from the moment that its manifest is renamed into place, and a copy is removed only once no manifest names it.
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
    const manifests = this.readManifests();
    try {
      const manifest = await this.capture([...manifests.values()].flat(), mappedInodes);
      writeRecord(this.manifestFile(id), manifest);
      manifests.set(id, manifest);
      this.discard(manifests, (other) => other !== id && Number.isNaN(layerOf(other)));
    } finally {
      // This runs after a failure too, or a snapshot that filled the disk would leave it full.
      await this.removeCopiesNotIn([...manifests.values()].flat());
    }
  }

  /** Restores the layer, and discards all but it and those below. Nothing may write to the paths meanwhile. */
  async rollBack(layer: number): Promise<void> {
    const id = layerId(layer);
    const manifests = this.readManifests();
    this.discard(manifests, (other) => !(layerOf(other) <= layer));
    await this.removeCopiesNotIn([...manifests.values()].flat());
    const { placed } = await this.restore(id);
    writeRecord(this.manifestFile(id), await restamp(manifests.get(id) as Manifest, placed));
  }

  async restore(id: string): Promise<Restoration> {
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
    return restoration;
  }

  private readManifests(): Map<string, Manifest> {
    const names = namesIn(this.folder).filter((name) => name.endsWith(MANIFEST_SUFFIX));
    const ids = names.map((name) => decodeURIComponent(name.slice(0, -MANIFEST_SUFFIX.length)));
    return new Map(ids.map((id) => [id, readRecord<Manifest>(this.manifestFile(id)) ?? []]));
  }

  private discard(manifests: Map<string, Manifest>, isUnwanted: (id: string) => boolean): void {
    for (const id of [...manifests.keys()].filter(isUnwanted)) {
      rmSync(this.manifestFile(id), { force: true });
      manifests.delete(id);
    }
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
