import { access, constants, mkdir, open, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { InputError, messageOf } from '../../shared/errors';
import { tell } from '../terminal/print';

const HEAD_BYTES = 64 * 1024;
const MODEL = /^\{"format":"sonde-model",/;

/**
 * Files that one run writes and the next may not, so that they must be removed as stale. Each is recognised by how it
 * begins, so a user's own file of the same name is never removed.
 */
const OWN_FILES: Readonly<Record<string, { readonly head: RegExp; readonly beside?: string }>> = {
  'model.json': { head: MODEL },
  'samples.csv': { head: /^.*,status,round,purpose,deployed_s,/, beside: 'model.json' },
  'report.html': { head: /^<!doctype html>.* · Sonde<\/title>/s },
  'phase-model.json': { head: /^\{"format":"sonde-phase-model",/ },
  'labels.csv': { head: /^\uFEFF?trace,t,phase\r?\n/, beside: 'phase-model.json' },
  'phase-times.json': { head: MODEL },
};

export interface OutOptions {
  /** Files of the same study, which stay although they are not written again. */
  readonly kept?: readonly string[];
  /** How to get the files once there is room for them. */
  readonly remedy?: string;
}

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

/** Replaces the folder's results by these. Nothing in it changes until all of them are written in full. */
export async function writeOutFolder(
  folder: string,
  files: Readonly<Record<string, string>>,
  { kept = [], remedy = 'Run the command again with room for them, or with another --out.' }: OutOptions = {},
): Promise<void> {
  const names = Object.keys(files);
  const draftOf = (name: string): string => path.join(folder, `.${name}.${process.pid}`);
  try {
    await mkdir(folder, { recursive: true });
    for (const name of names) await writeFile(draftOf(name), files[name]);
    const stale = (await ownFilesIn(folder)).filter((name) => !names.includes(name) && !kept.includes(name));
    for (const name of stale) await rm(path.join(folder, name));
    if (stale.length > 0) tell(`Removed earlier results from ${folder}: ${stale.join(', ')}`);
    for (const name of names) await rename(draftOf(name), path.join(folder, name));
  } catch (error) {
    await Promise.allSettled(names.map((name) => rm(draftOf(name))));
    throw new Error(`The results could not be written in ${folder} (${messageOf(error)}). ${remedy}`);
  }
}

async function ownFilesIn(folder: string): Promise<string[]> {
  const own: string[] = [];
  for (const [name, { head, beside }] of Object.entries(OWN_FILES)) {
    const text = await headOf(path.join(folder, name)).catch(() => '');
    if (head.test(text) && (!beside || own.includes(beside))) own.push(name);
  }
  return own;
}

async function headOf(file: string): Promise<string> {
  const handle = await open(file);
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(HEAD_BYTES)).finally(() => handle.close());
  return buffer.toString('utf8', 0, bytesRead);
}
