import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { tolerating } from './disk';

/** True also for the folder itself. Both paths are absolute and normal. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** The path without symbolic links, as far as it exists. */
export function realPathOf(path: string): string {
  const real = tolerating(['ENOENT', 'ENOTDIR', 'EACCES', 'ELOOP'], () => realpathSync.native(path));
  return real ?? join(realPathOf(dirname(path)), basename(path));
}

/** Those that are inside no other, each once. */
export function outermost(paths: readonly string[]): string[] {
  return [...new Set(paths)].filter((path) => !paths.some((other) => other !== path && isWithin(path, other)));
}
