import type { Leak, StudyKey } from '../../shared/contracts/deployment';
import { FinalError, InputError } from '../../shared/errors';
import type { Prior } from '../../shared/study/prior';
import type { Sample } from '../../shared/study/sample';
import { suggest } from '../../shared/text/suggest';
import type { Dependencies } from '../context/dependencies';
import { isWithin, realPathOf } from '../files/disk';
import type { Source, SourceFile } from '../hosts/host';
import { KEYS } from '../store/keys';
import type { Store, StoredRun, StoredStudy } from '../store/store';
import { digestOf } from './source-changes';

export function digestsOf(files: readonly SourceFile[]): Record<string, string> {
  return Object.fromEntries(files.map(({ path, content }) => [path, digestOf(content)]));
}

export async function saveStudy(
  store: Store,
  studyId: string,
  stored: StoredStudy,
  files: readonly SourceFile[],
): Promise<void> {
  for (const { path, isExecutable, content } of files) {
    await store.files.put(studyId, `${isExecutable ? KEYS.executableSource : KEYS.plainSource}${path}`, content);
  }
  // Last, so that a study that can be read is whole.
  await store.documents.put(studyId, KEYS.study, stored);
}

export async function findRun(store: Store, id: string): Promise<StoredRun> {
  const run = await store.runs.get(id);
  if (run) return run;
  const known = (await store.runs.list()).map((each) => each.id).reverse();
  const hint = known.length > 0 ? suggest(id, known) : 'It is empty. Is this the right folder, or SONDE_HOME?';
  throw new InputError(`The store holds nothing with the id "${id}". ${hint}`);
}

export function requireSameStore(store: Store, { studyId, storeId }: StudyKey): void {
  if (storeId === store.id) return;
  throw new FinalError(
    'StoreNotShared',
    `This worker's store does not hold "${studyId}": the workers of one task queue must share a store. Give them all the same SONDE_DATABASE_URL, or on one machine the same SONDE_HOME.`,
  );
}

export async function loadStudy(store: Store, key: StudyKey): Promise<StoredStudy> {
  requireSameStore(store, key);
  const stored = await store.documents.get<StoredStudy>(key.studyId, KEYS.study);
  if (stored) return stored;
  throw new InputError(`The store holds no study "${key.studyId}". "sonde list" shows those that it has.`);
}

/** A store may be shared, and hold studies that a worker with `--studies` would not have opened. */
export async function loadAllowedStudy(
  { store, studiesFolder }: Pick<Dependencies, 'store' | 'studiesFolder'>,
  key: StudyKey,
): Promise<StoredStudy> {
  const stored = await loadStudy(store, key);
  if (studiesFolder === undefined || stored.isFromStudiesFolder) return stored;
  if (stored.folder && isWithin(realPathOf(stored.folder), realPathOf(studiesFolder))) return stored;
  throw new InputError(`This worker serves only the studies in its --studies folder, and "${key.studyId}" is not one.`);
}

/** `ID-3` and `ID-phases` are short for a study's children, unless a run has just that id. */
export async function fullId(store: Store, id: string): Promise<string> {
  const studyId = /^(.+)-(\d+|phases)$/s.exec(id)?.[1];
  if (studyId === undefined || (await store.runs.get(id))) return id;
  return id + ((await store.documents.get<StoredStudy>(studyId, KEYS.study))?.childSuffix ?? '');
}

export async function loadJsonFile<Value>(store: Store, owner: string, key: string): Promise<Value | undefined> {
  const bytes = await store.files.get(owner, key);
  return bytes && JSON.parse(new TextDecoder().decode(bytes));
}

/** What the model learns from: the reused samples, and then the study's own. */
export async function loadSamples(store: Store, studyId: string): Promise<Sample[]> {
  const reused = await store.documents.get<Sample[]>(studyId, KEYS.reused);
  const own = (await store.samples.list(studyId)).map(
    ({ number: _, deploymentId: __, timeline: ___, ...sample }) => sample,
  );
  return [...(reused ?? []), ...own];
}

/** Undefined for a study that has none. */
export function loadPriors(store: Store, studyId: string): Promise<Prior[] | undefined> {
  return store.documents.get<Prior[]>(studyId, KEYS.priors);
}

export function sourceOf(
  { store, machine }: Pick<Dependencies, 'store' | 'machine'>,
  studyId: string,
  stored: StoredStudy,
): Source {
  const filesUnder = async (prefix: string, isExecutable: boolean): Promise<SourceFile[]> =>
    Promise.all(
      (await store.files.paths(studyId, prefix)).map(async (key) => ({
        path: key.slice(prefix.length),
        isExecutable,
        content: (await store.files.get(studyId, key)) as Uint8Array,
      })),
    );
  return {
    folder: stored.machine === machine ? stored.folder : undefined,
    files: async () => [
      ...(await filesUnder(KEYS.executableSource, true)),
      ...(await filesUnder(KEYS.plainSource, false)),
    ],
  };
}

/** What the ledger still lists for a study that has ended. */
export async function leftovers(store: Store, studyId: string): Promise<Leak[]> {
  const reason = 'it is still in the ledger, for "sonde cleanup"';
  return (await store.ledger.list({ studyId })).map(({ deploymentId, resource }) => ({
    deploymentId,
    resource,
    reason,
  }));
}
