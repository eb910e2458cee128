import { chmodSync, existsSync, lstatSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { isWithin, namesIn } from '../../files/disk';
import { HostRefused, type SourceFile } from '../host';
import { type HostFolder, makeFolder, READABLE } from './folder';

/** The study's own folder, in place, until files are sent. */
export function sourceFolderOf({ source, record }: HostFolder): string {
  return record.sourceFolder && !existsSync(source) ? record.sourceFolder : source;
}

/** The study's own folder is never written to: the host gets one of its own, with links to what is in that. */
export async function addSourceFiles(host: HostFolder, files: readonly SourceFile[]): Promise<void> {
  if (!existsSync(host.source)) makeFolderOfLinks(host.source, host.record.sourceFolder);
  for (const { path, content, isExecutable } of files) {
    const file = join(host.source, path);
    if (!isWithin(dirname(file), host.source)) throw new HostRefused(`The file "${path}" leads out of SONDE_SOURCE.`);
    makeRealFolder(dirname(file), host.source);
    rmSync(file, { force: true });
    await writeFile(file, content, { flag: 'wx' });
    chmodSync(file, isExecutable ? 0o755 : 0o644);
  }
}

function makeRealFolder(folder: string, top: string): void {
  if (folder === top) return;
  makeRealFolder(dirname(folder), top);
  const isLink = lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink();
  const original = isLink ? resolve(dirname(folder), readlinkSync(folder)) : undefined;
  if (isLink) rmSync(folder);
  makeFolderOfLinks(folder, original);
}

function makeFolderOfLinks(folder: string, original: string | undefined): void {
  makeFolder(folder, READABLE);
  if (original) for (const name of namesIn(original)) symlinkSync(join(original, name), join(folder, name));
}
