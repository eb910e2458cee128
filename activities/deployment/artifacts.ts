import { isUtf8 } from 'node:buffer';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { ARTIFACT_LIMITS, type Collection } from '../../shared/deployment/artifacts';
import type { Secrets } from '../../shared/deployment/secrets';
import { messageOf } from '../../shared/errors';
import { replicasOf } from '../../shared/study/layout';
import { type Fetched, fetchArtifacts } from '../hosts/artifacts';
import type { Host } from '../hosts/host';
import { findCollection, saveCollection } from '../store/artifacts';
import type { Store } from '../store/store';
import { despiteLocks } from './faults';
import type { Attempt, LaunchContext, Task } from './launch-context';

/** Masking this many characters takes a few milliseconds, so heartbeats and other steps' output go on meanwhile. */
const MASKED_AT_ONCE = 2 ** 18;

/** All that is needed to keep a step's artifacts, with no study at hand. The ledger holds it for a service. */
export interface ArtifactOrder extends Pick<Collection, 'deploymentId' | 'step' | 'attempt' | 'folder'> {
  readonly studyId: string;
  readonly patterns: readonly string[];
  readonly mostBytes: number;
}

/** Undefined for a step that keeps nothing. The files are filed under that attempt of `during`. */
export function artifactOrder(
  { study, layout, launch: { studyId, deploymentId } }: LaunchContext,
  task: Task,
  attempt: number,
  during: Task = task,
): ArtifactOrder | undefined {
  const { name, replica, step } = task;
  if (!step.artifacts?.length) return undefined;
  const isOnlyReplica = study.components.length === 1 && replica.name === replica.component.name;
  return {
    studyId,
    deploymentId,
    step: name,
    attempt: `${during.name}.attempt-${attempt}`,
    folder: isOnlyReplica ? undefined : replica.name,
    patterns: step.artifacts,
    mostBytes: Math.floor(ARTIFACT_LIMITS.bytes / replicasOf(layout, replica.component.name).length),
  };
}

/** For an attempt that has ended, however it did. A service that came up has not ended: its turn comes when it is stopped. */
export function keepAttemptArtifacts({ context, task, host, record, signal }: Attempt): Promise<void> {
  const order = artifactOrder(context, task, record.timeline.length);
  return keepArtifacts(context.deps.store, host, order, context.secrets, signal);
}

/** Keeps what a retry's restore is about to wipe: the files of the stopped services, and of an attempt whose worker was lost. */
export async function keepBeforeRestore(
  { context, task, host, record, signal }: Attempt,
  services: readonly Task[],
): Promise<void> {
  for (const owner of [...services, task]) {
    const order = artifactOrder(context, owner, record.timeline.length - 1, task);
    await keepArtifacts(context.deps.store, host, order, context.secrets, signal);
  }
}

/** It never throws, since no artifact is worth a measurement. What went wrong is stored, and becomes a warning. */
export async function keepArtifacts(
  store: Store,
  host: Host,
  order: ArtifactOrder | undefined,
  secrets: Secrets,
  signal: AbortSignal,
): Promise<void> {
  if (!order) return;
  const { studyId, patterns, mostBytes, ...key } = order;
  const atMs = Date.now();
  const save = ({ files, ...rest }: Fetched, error?: string): Promise<void> => {
    const collection = { ...key, ...rest, atMs, paths: files.map(({ path }) => path), error };
    const contents = files.map(({ content }) => content);
    return despiteLocks(() => saveCollection(store, studyId, collection, contents), signal);
  };
  try {
    const earlier = await findCollection(store, studyId, key);
    if (earlier && earlier.error === undefined) return;
    await save(await withoutSecrets(await fetchArtifacts(host, patterns, mostBytes, signal), secrets));
  } catch (error) {
    const reason = signal.aborted ? 'it was interrupted' : secrets.mask(messageOf(error));
    await save({ files: [], leftOut: [], unmatched: [] }, reason).catch(() => undefined);
  }
}

/** Masks names and text. Masking would corrupt any other file, so one that holds a secret is left out. */
export async function withoutSecrets({ files, leftOut, unmatched }: Fetched, secrets: Secrets): Promise<Fetched> {
  // Part by part, so that a secret with a slash in it cannot change which folder a file is in.
  const maskPath = (path: string): string =>
    path.replace(/[^/]+/g, (part: string, start: number) => secrets.mask(path, start, start + part.length));
  const kept = [];
  const dropped = [...leftOut];
  for (const { path, content } of files) {
    const text = content.toString();
    const masked = await maskInTurns(text, secrets);
    if (masked === text) kept.push({ path: maskPath(path), content });
    else if (isUtf8(content)) kept.push({ path: maskPath(path), content: Buffer.from(masked) });
    else dropped.push({ path, reason: 'secret' });
  }
  return { files: kept, leftOut: dropped.map(({ path, reason }) => ({ path: maskPath(path), reason })), unmatched };
}

async function maskInTurns(text: string, secrets: Secrets): Promise<string> {
  const mask = secrets.maskStream();
  let masked = '';
  for (let start = 0; start < text.length; start += MASKED_AT_ONCE) {
    masked += mask.push(text.slice(start, start + MASKED_AT_ONCE));
    await letOthersRun();
  }
  return masked + mask.end();
}
