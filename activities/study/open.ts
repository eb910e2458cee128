import type { StudyKey } from '../../shared/contracts/deployment';
import { InputError } from '../../shared/errors';
import { changesBetween, reusable } from '../../shared/study/reuse';
import type { Sample } from '../../shared/study/sample';
import { suggest } from '../../shared/text/suggest';
import { threadFunction } from '../compute/pool';
import type { Dependencies } from '../context/dependencies';
import { KEYS } from '../store/keys';
import type { Store, StoredRun, StoredStudy } from '../store/store';
import type { ReadStudy } from './read-study';
import { digestsOf, loadSamples, saveStudy } from './stored';

const readStudySource = threadFunction<typeof import('./read-study').readStudySource>(
  require.resolve('./read-study'),
  'readStudySource',
);

/** The workflow that a user started. */
export interface RunIds {
  readonly workflowId: string;
  readonly runId: string;
}

export type OpenedStudy = StoredStudy & { readonly key: StudyKey };

/** Checks a study and what it reuses, and only then stores them. */
export async function openStudy(
  deps: Dependencies,
  ids: RunIds,
  source: unknown,
  signal: AbortSignal,
): Promise<OpenedStudy> {
  const read = await readStudy(deps, source, signal);
  const reused = await gatherReused(deps.store, { study: read.study, fileDigests: digestsOf(read.files) });
  const opened = await storeStudy(deps, ids, 'study', read);
  await deps.store.documents.put(ids.workflowId, KEYS.reused, reused);
  return opened;
}

/** Reads a workflow's `{"file": …}` or `{"study": …}`. What a user wrote may take long to check, so it uses a thread. */
export function readStudy(
  { pool, home, environment, studiesFolder }: Dependencies,
  source: unknown,
  signal: AbortSignal,
): Promise<ReadStudy> {
  return pool.runNow(readStudySource, [{ source, home, environment: { ...environment }, studiesFolder }], signal);
}

export async function storeStudy(
  { store, machine, studiesFolder }: Dependencies,
  ids: RunIds,
  kind: 'study' | 'deployment',
  { files, ...read }: ReadStudy,
): Promise<OpenedStudy> {
  const stored: StoredStudy = {
    ...read,
    machine,
    fileDigests: digestsOf(files),
    isFromStudiesFolder: studiesFolder !== undefined,
    // The random end of the run's id, so that no id that a user chooses is ever that of a child.
    childSuffix: `~${ids.runId.slice(-8)}`,
  };
  await registerRun(store, ids, kind, read.study.name);
  await saveStudy(store, ids.workflowId, stored, files);
  return { ...stored, key: { studyId: ids.workflowId, storeId: store.id } };
}

/** Lists the workflow in the store. What an earlier use of its id stored is never overwritten. */
export async function registerRun(
  store: Store,
  { workflowId: id, runId }: RunIds,
  kind: StoredRun['kind'],
  name: string,
): Promise<void> {
  const run = await store.runs.add({ id, kind, name, executionId: runId, startedAtMs: Date.now(), state: 'running' });
  if (run.executionId === runId) return;
  throw new InputError(
    `The store already holds a ${run.kind} with the id "${id}". Start this one with another workflow id.`,
  );
}

/** The samples of the studies that `reuse` names. Refuses a study that measured something else. */
async function gatherReused(store: Store, now: Pick<StoredStudy, 'study' | 'fileDigests'>): Promise<Sample[]> {
  const problems: string[] = [];
  const samples: Sample[] = [];
  for (const id of now.study.reuse) {
    const before = await store.documents.get<StoredStudy>(id, KEYS.study);
    const changes = before ? changesBetween(before, now) : [];
    if (!before) {
      const known = (await store.runs.list()).filter(({ kind }) => kind !== 'phases').map((run) => run.id);
      problems.push(`reuse: the store holds no study "${id}". ${suggest(id, known.reverse())}`);
    } else if (changes.length > 0) {
      problems.push(
        `reuse: "${id}" measured something else: ${changes.join('; ')}. Undo that, or take it out of reuse.`,
      );
    } else {
      samples.push(...reusable(await loadSamples(store, id), now.study));
    }
  }
  if (problems.length > 0) throw new InputError(problems);
  // One named study may itself have reused another.
  return [...new Map(samples.map((sample) => [JSON.stringify(sample), sample])).values()];
}
