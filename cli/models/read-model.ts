import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../activities/files/read-text';
import { LIMITS } from '../../shared/limits';
import type { Model } from '../../shared/models/model';
import { parseModel } from '../../shared/models/model-file';

/** From a model file, or from the folder of results that holds one. */
export async function readModel(path: string): Promise<Model> {
  const file = isFolder(path) ? join(path, 'model.json') : path;
  return parseModel(await readText(file, LIMITS.modelFileBytes), file);
}

/** Reading the file tells what is wrong with a bad path. */
export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
