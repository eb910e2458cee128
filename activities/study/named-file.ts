import { stat } from 'node:fs/promises';
import path from 'node:path';
import { InputError } from '../../shared/errors';
import { allowedPath } from '../context/allowed-path';

/** The path of a file that a study names under `reuse` or `prior`, if this worker may read it. */
export async function namedFile(name: string, folder = '', studiesFolder?: string): Promise<string> {
  // The refusal must not tell where the worker's folder is, so it names the file as the study does.
  const file = await allowedPath(path.resolve(folder, name), studiesFolder).catch(() => {
    throw new InputError(`This worker reads only files inside its --studies folder, and "${name}" is not one of them.`);
  });
  const stats = await stat(file).catch(() => undefined);
  // Reading one could wait for ever, and cannot be cancelled.
  if (stats?.isFIFO() || stats?.isCharacterDevice()) {
    throw new InputError(`${name} is a pipe or a device. Save the table in a file.`);
  }
  return file;
}
