import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../activities/files/read-text';
import { LIMITS } from '../shared/limits';

/** `path` is the file itself, or a folder of results that holds it as `name`. */
export async function readResultFile<Content>(
  path: string,
  name: string,
  parse: (text: string, fileName: string) => Content,
): Promise<Content> {
  const file = isFolder(path) ? join(path, name) : path;
  return parse(await readText(file, LIMITS.modelFileBytes), file);
}

/** Reading the file tells what is wrong with a bad path. */
function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
