import { access, constants, mkdir, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { InputError, messageOf } from '../shared/contracts/input-error';

/** Call it before long work too, so that a wrong `--out` is found while nothing is at stake. */
export async function prepareOutFolder(folder: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    await access(folder, constants.W_OK);
  } catch (error) {
    throw new InputError(
      `--out must be a folder that can be written to, and "${folder}" is not (${messageOf(error)}).`,
    );
  }
}

/** Each file is replaced whole, so a reader never sees half of one. */
export async function writeOutFolder(folder: string, files: Readonly<Record<string, string>>): Promise<void> {
  await prepareOutFolder(folder);
  for (const [name, text] of Object.entries(files)) {
    const draft = path.join(folder, `.${name}.${process.pid}`);
    await writeFile(draft, text);
    await rename(draft, path.join(folder, name));
  }
}
