import { ARTIFACTS_FOLDER, artifactWarnings, type Collection, placeArtifacts } from '../../shared/deployment/artifacts';
import type { Warning } from '../../shared/study/warnings';
import { KEYS } from './keys';
import type { Store } from './store';

/** A kept file, as the results hold it. Its content is read only on demand, since all together may not fit in memory. */
export interface Artifact {
  /** The number of its deployment. */
  readonly number: number;
  /** Such as `artifacts/3/flame.svg`. */
  readonly name: string;
  read(): Promise<Uint8Array>;
}

type CollectionKey = Pick<Collection, 'deploymentId' | 'step' | 'attempt'>;

/** A collection is a document of its study. Its files are the study's too, under the same key and their index. */
function keyOf({ deploymentId, step, attempt }: CollectionKey): string {
  return `${KEYS.artifacts}${deploymentId}/${step}/${attempt}/`;
}

export function findCollection(store: Store, studyId: string, key: CollectionKey): Promise<Collection | undefined> {
  return store.documents.get(studyId, keyOf(key));
}

/** `contents` are in the order of the collection's `paths`. */
export async function saveCollection(
  store: Store,
  studyId: string,
  collection: Collection,
  contents: readonly Uint8Array[],
): Promise<void> {
  const key = keyOf(collection);
  await store.files.remove(studyId, key);
  for (const [index, content] of contents.entries()) await store.files.put(studyId, key + index, content);
  // Last, so that a collection that can be read is whole.
  await store.documents.put(studyId, key, collection);
}

/** Gives a study that goes on from another copies of its artifacts. `heirs` has the new id for each deployment's old one. */
export async function inheritArtifacts(
  store: Store,
  fromId: string,
  studyId: string,
  heirs: ReadonlyMap<string, string>,
): Promise<void> {
  for (const collection of (await store.documents.list<Collection>(fromId, KEYS.artifacts)).values()) {
    const deploymentId = heirs.get(collection.deploymentId);
    if (deploymentId === undefined) continue;
    const contents = collection.paths.map((_, index) => store.files.get(fromId, keyOf(collection) + index));
    await saveCollection(
      store,
      studyId,
      { ...collection, deploymentId },
      (await Promise.all(contents)) as Uint8Array[],
    );
  }
}

/** Of the study's deployments that have a sample, by number and then by name. */
export async function listArtifacts(store: Store, studyId: string): Promise<Artifact[]> {
  const { collections, numbers } = await loadCollections(store, studyId);
  const byDeployment = new Map([...numbers.keys()].map((id): [string, Collection[]] => [id, []]));
  for (const collection of collections) byDeployment.get(collection.deploymentId)?.push(collection);
  return [...numbers].flatMap(([deploymentId, number]) =>
    placeArtifacts(byDeployment.get(deploymentId) as Collection[])
      .sort((left, right) => (left.path < right.path ? -1 : 1))
      .map(({ path, collection, index }) => ({
        number,
        name: `${ARTIFACTS_FOLDER}/${number}/${path}`,
        read: async () => (await store.files.get(studyId, keyOf(collection) + index)) as Uint8Array,
      })),
  );
}

export async function loadArtifactWarnings(store: Store, studyId: string): Promise<Warning[]> {
  const { collections, numbers } = await loadCollections(store, studyId);
  return artifactWarnings(collections, numbers);
}

async function loadCollections(
  store: Store,
  studyId: string,
): Promise<{ collections: Collection[]; numbers: Map<string, number> }> {
  const collections = [...(await store.documents.list<Collection>(studyId, KEYS.artifacts)).values()];
  const samples = collections.length > 0 ? await store.samples.list(studyId) : [];
  return { collections, numbers: new Map(samples.map(({ deploymentId, number }) => [deploymentId, number])) };
}
