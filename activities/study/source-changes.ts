import { createHash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import type { Warning } from '../../shared/study/warnings';
import { KEYS } from '../store/keys';
import type { Store, StoredStudy } from '../store/store';

const MOST_NAMED = 5;

export function digestOf(content: Uint8Array | string): string {
  return createHash('sha256').update(content).digest('hex');
}

/** Differs after any write to the file. A missing file is the same as an empty one, as flags and locks are. */
export async function stampOf(file: string): Promise<string> {
  const stats = await stat(file).catch(() => undefined);
  return stats?.size ? `${stats.size}/${stats.mtimeMs}` : '';
}

/**
 * Local hosts use the study's folder in place, where its files can be edited. This notices that. From then on hosts
 * get the copies that were stored when the study began, so that all its samples are of one program.
 */
export class SourceChanges {
  constructor(
    private readonly store: Store,
    private readonly studyId: string,
    private readonly stored: StoredStudy,
    private readonly machine: string,
  ) {}

  /** The stamps of the travelling files that a new launch uses in place: all of them, or none once one has changed. */
  async stampsForLaunch(): Promise<Record<string, string>> {
    if (await this.hasChanged()) return {};
    const stamps = await this.stamps(Object.keys(this.stored.fileDigests));
    return (await this.note(await this.edited())).length > 0 ? {} : stamps;
  }

  /** The files that were written to since `stamps`, even if they were then put back. Without stamps, those that differ. */
  async since(stamps: Readonly<Record<string, string>> | undefined): Promise<string[]> {
    return this.note(await (stamps ? this.restamped(stamps) : this.edited()));
  }

  async hasChanged(): Promise<boolean> {
    return (await this.known()) !== undefined;
  }

  async warnings(): Promise<Warning[]> {
    const [copied = [], large] = [await this.known(), await this.restamped(this.stored.largeFileStamps ?? {})];
    const warn = (files: readonly string[], consequence: string): Warning[] =>
      files.length > 0
        ? [{ kind: 'files-changed', message: `${named(files)} changed during the study. ${consequence}` }]
        : [];
    return [
      ...warn(copied, 'Every sample is of the files as they were at its start. Run it again to measure the new ones.'),
      ...warn(
        large,
        'It has no copy of a file over 1 MiB unless "files" lists it, so its samples may be of two programs.',
      ),
    ];
  }

  get isHere(): boolean {
    return this.stored.folder !== undefined && this.stored.machine === this.machine;
  }

  private known(): Promise<string[] | undefined> {
    return this.store.documents.get(this.studyId, KEYS.changedFiles);
  }

  private async note(files: string[]): Promise<string[]> {
    if (files.length > 0) await this.store.documents.put(this.studyId, KEYS.changedFiles, files);
    return files;
  }

  private async edited(): Promise<string[]> {
    const edited: string[] = [];
    for (const [file, digest] of Object.entries(this.stored.fileDigests)) {
      if (digestOf(await readFile(this.pathOf(file)).catch(() => '')) !== digest) edited.push(file);
    }
    return edited;
  }

  private async restamped(before: Readonly<Record<string, string>>): Promise<string[]> {
    const now = this.isHere ? await this.stamps(Object.keys(before)) : before;
    return Object.keys(before).filter((file) => now[file] !== before[file]);
  }

  private async stamps(files: readonly string[]): Promise<Record<string, string>> {
    return Object.fromEntries(await Promise.all(files.map(async (file) => [file, await stampOf(this.pathOf(file))])));
  }

  private pathOf(file: string): string {
    return path.join(this.stored.folder as string, file);
  }
}

export function named(files: readonly string[]): string {
  const more = files.length > MOST_NAMED ? ` and ${files.length - MOST_NAMED} more files` : '';
  return files.slice(0, MOST_NAMED).join(', ') + more;
}
