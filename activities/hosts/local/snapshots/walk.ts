import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 10;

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

/** A symbolic link is not followed. */
export function statsOf(path: RawPath): Stats | undefined {
  return lstatSync(bytesOf(path), { throwIfNoEntry: false });
}

/** Blocking file calls are several times cheaper than their promises. This lets heartbeats through between them. */
export class Pacer {
  private sliceEndMs = performance.now() + SLICE_MS;

  get isDue(): boolean {
    return performance.now() > this.sliceEndMs;
  }

  async rest(): Promise<void> {
    await setImmediate();
    this.sliceEndMs = performance.now() + SLICE_MS;
  }
}
