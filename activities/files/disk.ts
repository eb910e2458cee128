import { readdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** The action's result, or undefined when it fails with one of these error codes. */
export function tolerating<Result>(codes: readonly string[], action: () => Result): Result | undefined {
  try {
    return action();
  } catch (error) {
    if (codes.includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}

export function unlessMissing<Result>(action: () => Result): Result | undefined {
  return tolerating(['ENOENT', 'ENOTDIR'], action);
}

export function textIfPresent(file: string): string | undefined {
  return unlessMissing(() => readFileSync(file, 'utf8'));
}

export function namesIn(folder: string): string[] {
  return unlessMissing(() => readdirSync(folder)) ?? [];
}

export function readRecord<Content>(file: string): Content | undefined {
  const text = textIfPresent(file);
  return text === undefined ? undefined : JSON.parse(text);
}

/** A reader sees the whole record or none of it. write-file-atomic would put a record in place that a full disk cut short. */
export function writeRecord(file: string, content: unknown): void {
  writeFileSync(`${file}.part`, JSON.stringify(content), { mode: 0o600 });
  renameSync(`${file}.part`, file);
}

/** Whether the path is the folder or lies inside it. Both must be absolute and normalised. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** The path without symbolic links, as far as it exists. */
export function realPathOf(path: string): string {
  const real = tolerating(['ENOENT', 'ENOTDIR', 'EACCES', 'ELOOP'], () => realpathSync.native(path));
  return real ?? join(realPathOf(dirname(path)), basename(path));
}

/** The paths that lie inside none of the others, each once. */
export function outermost(paths: readonly string[]): string[] {
  return [...new Set(paths)].filter((path) => !paths.some((other) => other !== path && isWithin(path, other)));
}
