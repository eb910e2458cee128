import { lstatSync, readdirSync, type Stats } from 'node:fs';

/** A path with one character for each byte, since a file's name need not be UTF-8. */
export type RawPath = string & { readonly isRaw: true };

export function rawPath(path: string): RawPath {
  return Buffer.from(path).toString('latin1') as RawPath;
}

export function bytesOf(path: RawPath): Buffer {
  return Buffer.from(path, 'latin1');
}

export function childOf(folder: RawPath, name: string): RawPath {
  return `${folder}/${name}` as RawPath;
}

export function childNames(folder: RawPath): string[] {
  return readdirSync(bytesOf(folder), 'latin1');
}

/** Of a symbolic link itself, never of its target. */
export function statsOf(path: RawPath): Stats | undefined {
  return lstatSync(bytesOf(path), { throwIfNoEntry: false });
}
