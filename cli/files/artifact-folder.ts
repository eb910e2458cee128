import { createHash } from 'node:crypto';
import { lstat, mkdir, readFile, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { Artifact } from '../../activities/store/artifacts';
import { ARTIFACTS_FOLDER, parentsOf } from '../../shared/deployment/artifacts';
import { messageOf } from '../../shared/errors';
import { counted } from '../../shared/text/quantities';
import { printWarnings } from '../terminal/print';

/** Lists the artifacts that Sonde wrote in a folder. A file is its own for as long as it has the digest given there. */
const MANIFEST = '.sonde-artifacts.json';

const manifestSchema = z.record(z.string(), z.string());

/** An artifact that is written in full, and waits to be moved into place. */
export interface DraftArtifact {
  readonly name: string;
  readonly draft: string;
  readonly digest: string;
}

export async function draftArtifacts(drafts: string, artifacts: readonly Artifact[]): Promise<DraftArtifact[]> {
  const written: DraftArtifact[] = [];
  for (const { name, read } of artifacts) {
    const draft = path.join(drafts, `artifact-${written.length}`);
    const content = await read();
    await writeFile(draft, content);
    written.push({ name, draft, digest: digestOf(content) });
  }
  return written;
}

/**
 * Removes Sonde's earlier artifacts from the folder, and moves these in. Whatever else is there stays as it is, even
 * if it stands where an artifact belongs. Returns how many of the earlier ones have no successor.
 */
export async function replaceArtifacts(folder: string, artifacts: readonly DraftArtifact[]): Promise<number> {
  const manifest = path.join(folder, MANIFEST);
  const removed = new Set<string>();
  for (const [name, digest] of Object.entries(await readManifest(manifest))) {
    if (await removeIfUnchanged(folder, name, digest)) removed.add(name);
  }
  await rm(manifest, { force: true });
  if (artifacts.length === 0) return removed.size;

  // The list comes first, so that what an interrupted export moved in is still known to be Sonde's.
  const digests = Object.fromEntries(artifacts.map(({ name, digest }) => [name, digest]));
  await writeFile(manifest, `${JSON.stringify(digests, null, 2)}\n`, { flag: 'wx' });
  const problems: string[] = [];
  for (const artifact of artifacts) {
    removed.delete(artifact.name);
    await moveIn(folder, artifact).catch((error: unknown) => problems.push(messageOf(error)));
  }
  if (problems.length > 0) {
    const message = `${counted(problems.length, 'artifact')} could not be written in ${folder}, so the report does not link to the right files: ${problems[0]}. Export the study to another folder.`;
    printWarnings([{ kind: 'artifacts-not-written', message }]);
  }
  return removed.size;
}

function readManifest(file: string): Promise<Record<string, string>> {
  return readFile(file, 'utf8')
    .then((text) => manifestSchema.parse(JSON.parse(text)))
    .catch(() => ({}));
}

async function removeIfUnchanged(folder: string, name: string, digest: string): Promise<boolean> {
  if ((await obstacleTo(folder, name)) || !(await isFileWith(path.join(folder, name), digest))) return false;
  await rm(path.join(folder, name));
  // Only an empty folder can be removed in this way.
  for (const parent of parentsOf(name).reverse()) await rmdir(path.join(folder, parent)).catch(() => undefined);
  return true;
}

async function moveIn(folder: string, { name, draft, digest }: DraftArtifact): Promise<void> {
  const obstacle = await obstacleTo(folder, name);
  if (obstacle) throw new Error(obstacle);
  const file = path.join(folder, name);
  if ((await lstat(file).catch(() => undefined)) && !(await isFileWith(file, digest))) {
    throw new Error(`${JSON.stringify(name)} is already there, and is not as Sonde wrote it`);
  }
  await mkdir(path.dirname(file), { recursive: true });
  await rename(draft, file);
}

/** Why the name may not be written or removed. Neither a manifest nor a shared store is trusted to stay inside the folder. */
async function obstacleTo(folder: string, name: string): Promise<string | undefined> {
  const isInside = name.startsWith(`${ARTIFACTS_FOLDER}/`) && !name.split('/').includes('..');
  if (!isInside) return `${JSON.stringify(name)} leads outside ${ARTIFACTS_FOLDER}/`;
  for (const parent of parentsOf(name)) {
    const stats = await lstat(path.join(folder, parent)).catch(() => undefined);
    if (stats && !stats.isDirectory()) return `${JSON.stringify(parent)} is a link or a file, and not a folder`;
  }
  return undefined;
}

async function isFileWith(file: string, digest: string): Promise<boolean> {
  const stats = await lstat(file).catch(() => undefined);
  const content = stats?.isFile() && (await readFile(file).catch(() => undefined));
  return content ? digestOf(content) === digest : false;
}

function digestOf(content: Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}
