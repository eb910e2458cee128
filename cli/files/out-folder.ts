import { access, constants, mkdir, mkdtemp, open, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Artifact } from '../../activities/store/artifacts';
import { ARTIFACTS_FOLDER } from '../../shared/deployment/artifacts';
import { InputError, messageOf } from '../../shared/errors';
import { counted } from '../../shared/text/quantities';
import { tell } from '../terminal/print';
import { draftArtifacts, replaceArtifacts } from './artifact-folder';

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
  'summary.md': { head: /^<!-- sonde-summary -->/ },
  'phase-model.json': { head: /^\{"format":"sonde-phase-model",/ },
  'labels.csv': { head: /^\uFEFF?trace,t,phase\r?\n/, beside: 'phase-model.json' },
  'phase-times.json': { head: MODEL },
};

export interface OutOptions {
  readonly artifacts?: readonly Artifact[];
  /** Results of the same study, which stay although they are not written again. */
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
  {
    artifacts = [],
    kept = [],
    remedy = 'Run the command again with room for them, or with another --out.',
  }: OutOptions = {},
): Promise<void> {
  const names = Object.keys(files);
  let drafts: string | undefined;
  try {
    await mkdir(folder, { recursive: true });
    drafts = await mkdtemp(path.join(folder, '.sonde-drafts-'));
    for (const name of names) await writeFile(path.join(drafts, name), files[name]);
    const drafted = await draftArtifacts(drafts, artifacts);
    const stale = (await ownFilesIn(folder)).filter((name) => !names.includes(name) && !kept.includes(name));
    for (const name of stale) await rm(path.join(folder, name));
    const staleArtifacts = kept.includes(ARTIFACTS_FOLDER) ? 0 : await replaceArtifacts(folder, drafted);
    if (staleArtifacts > 0) stale.push(counted(staleArtifacts, 'artifact'));
    if (stale.length > 0) tell(`Removed earlier results from ${folder}: ${stale.join(', ')}`);
    for (const name of names) await rename(path.join(drafts, name), path.join(folder, name));
  } catch (error) {
    throw new Error(`The results could not be written in ${folder} (${messageOf(error)}). ${remedy}`);
  } finally {
    if (drafts) await rm(drafts, { recursive: true, force: true });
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
