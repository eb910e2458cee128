import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { InputError } from '../../shared/errors';
import { isWithin } from '../files/disk';

/**
 * The absolute path of a file that a workflow's input names. With `--studies`, it is relative to that folder and must
 * be inside it once links are followed. A missing file gets the same refusal, so nothing is told about what is outside.
 */
export async function allowedPath(file: string, studiesFolder: string | undefined): Promise<string> {
  if (studiesFolder === undefined) return path.resolve(file);
  const real = await realpath(path.resolve(studiesFolder, file)).catch(() => undefined);
  if (real !== undefined && isWithin(real, await realpath(studiesFolder))) return real;
  throw new InputError(`This worker reads only files inside its --studies folder, and "${file}" is not one of them.`);
}
