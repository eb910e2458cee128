import { InputError } from '../../shared/errors';
import { counted } from '../../shared/text/quantities';
import { loadTraces, type PhaseSource } from '../phases/stored';
import { KEYS } from '../store/keys';
import type { Store, StoredRun, StoredStudy } from '../store/store';
import { findRun } from '../study/stored';

/** The run, and the runs of phases that learned from it. Each must have ended before it can be deleted. */
export async function runsTiedTo(store: Store, id: string): Promise<StoredRun[]> {
  const tied = [await findRun(store, id)];
  for (const run of await store.runs.list()) {
    if (run.kind === 'phases' && (await sourceOf(store, run.id))?.study?.id === id) tied.push(run);
  }
  return tied;
}

/** Removes a run with all that is its own. What other runs need of it, they have copies of or are given. */
export async function deleteRun(store: Store, id: string): Promise<void> {
  const tied = await runsTiedTo(store, id);
  await requireDeletable(store, id, tied);
  const suffix = await childSuffixOf(store, id);
  const own = tied.filter((run) => run.id === id || run.id === `${id}-phases${suffix}`);
  for (const run of tied) if (!own.includes(run)) await giveOwnTraces(store, run.id);
  await store.removal.remove(
    own.map((run) => run.id),
    await childrenWithDocuments(store, id, suffix),
  );
}

async function requireDeletable(store: Store, id: string, tied: readonly StoredRun[]): Promise<void> {
  const running = tied.find(({ state }) => state === 'running')?.id;
  if (running !== undefined) {
    const subject = running === id ? `"${id}"` : `"${running}" learns phases from "${id}", and`;
    throw new InputError(
      `${subject} is running or unfinished, so nothing is deleted. End it first with "sonde cancel ${running}".`,
    );
  }
  const resources = await store.ledger.list({ studyId: id });
  if (resources.length > 0) {
    throw new InputError(
      `"${id}" still has ${counted(resources.length, 'resource')} in the ledger, such as ${resources[0].resource}, so nothing is deleted. Run "sonde cleanup" first.`,
    );
  }
  const parent = (await sourceOf(store, id))?.study?.id;
  if (parent !== undefined && id === `${parent}-phases${await childSuffixOf(store, parent)}`) {
    throw new InputError(`"${id}" is part of the results of "${parent}". "sonde delete ${parent}" removes both.`);
  }
}

/** A run that a user started on the study's telemetry becomes like one that learned from files. */
async function giveOwnTraces(store: Store, id: string): Promise<void> {
  const source = (await sourceOf(store, id)) as PhaseSource;
  for (const [index, { trace: defining, origin }] of (await loadTraces(store, id, source)).entries()) {
    const trace = origin?.recorded ?? defining;
    await store.traces.put(id, { deploymentId: id, replica: String(index), repeat: 1, trace });
  }
  await store.documents.put(id, KEYS.phaseSource, { ...source, study: undefined });
}

/** A deployment that was terminated leaves its journal. In a study of 0.1.0, a user's own run may have such an id. */
async function childrenWithDocuments(store: Store, id: string, suffix: string): Promise<string[]> {
  const runs = new Set((await store.runs.list()).map((run) => run.id));
  const isChild = (owner: string): boolean =>
    suffix ? owner.endsWith(suffix) : /^\d+$/.test(owner.slice(id.length + 1));
  return (await store.documents.owners(`${id}-`)).filter((owner) => isChild(owner) && !runs.has(owner));
}

async function childSuffixOf(store: Store, id: string): Promise<string> {
  return (await store.documents.get<StoredStudy>(id, KEYS.study))?.childSuffix ?? '';
}

function sourceOf(store: Store, id: string): Promise<PhaseSource | undefined> {
  return store.documents.get(id, KEYS.phaseSource);
}
