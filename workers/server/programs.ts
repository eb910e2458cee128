import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';
import type { Settings } from '../settings';

export function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Every program of this name, in the order of PATH. */
export function onPath(name: string, { environment }: Settings): string[] {
  const folders = (environment.PATH ?? '').split(path.delimiter).filter(path.isAbsolute);
  return folders.map((folder) => path.join(folder, name)).filter(isProgram);
}
