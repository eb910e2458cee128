import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readModelText } from '../../activities/files/read-text';
import type { Model } from '../../shared/models/model';
import { parseModel } from '../../shared/models/model-file';

/** `path` is the file itself, or a folder of results that holds it as `name`. */
export async function readResultFile<Content>(
  path: string,
  name: string,
  parse: (text: string, fileName: string) => Content,
): Promise<Content> {
  const file = isFolder(path) ? join(path, name) : path;
  return parse(await readModelText(file), file);
}

/** An error is ignored here, because reading the file will report it better. */
function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** From a model file, or from the folder of results that holds one. */
export function readModel(path: string): Promise<Model> {
  return readResultFile(path, 'model.json', parseModel);
}
