import path from 'node:path';
import { KEYS } from '../../activities/store/keys';
import type { Store, StoredRun, StoredStudy } from '../../activities/store/store';
import { type Earlier, isUnchanged } from '../../activities/study/earlier';
import type { ReadStudy } from '../../activities/study/read-study';
import { loadSamples, sourceOf } from '../../activities/study/stored';
import { InputError } from '../../shared/errors';
import { counted } from '../../shared/text/quantities';

interface Namesake extends Pick<StoredRun, 'id' | 'state'> {
  readonly stored: StoredStudy;
}

/** The studies of the same name that were started from the same folder, the latest first. */
async function namesakesOf(
  store: Store,
  { study, folder }: ReadStudy,
  states: (state: StoredRun['state']) => boolean,
): Promise<Namesake[]> {
  // A worker reads study.yaml by its whole path, and so names it after its folder.
  const names = study.name === 'study' ? [study.name, path.basename(folder ?? '')] : [study.name];
  const runs = (await store.runs.list()).filter(
    (run) => run.kind === 'study' && names.includes(run.name) && states(run.state),
  );
  const namesakes: Namesake[] = [];
  for (const { id, state } of runs.reverse()) {
    const stored = await store.documents.get<StoredStudy>(id, KEYS.study);
    if (stored && stored.folder === folder) namesakes.push({ id, state, stored });
  }
  return namesakes;
}

/** The id that `--more` goes on from: the latest ended study that is the same as this one, or else the latest at all. */
export async function findEnded(store: Store, read: ReadStudy): Promise<string> {
  let latest: string | undefined;
  for (const { id, stored } of await namesakesOf(store, read, (state) => state !== 'running')) {
    if ((await loadSamples(store, id)).every(({ status }) => status === 'failed')) continue;
    if (await isUnchanged(store, id, stored, read)) return id;
    latest ??= id;
  }
  if (latest !== undefined) return latest;
  throw new InputError(
    `--more: the store holds no ended run of this study that measured anything. Run it without --more, or check SONDE_HOME.`,
  );
}

/** The study as an unfinished run began it, if only comments have changed since, so that the run is still picked up. */
export async function asBegun(store: Store, read: ReadStudy): Promise<ReadStudy> {
  for (const { id, stored } of await namesakesOf(store, read, (state) => state === 'running')) {
    if (!(await isUnchanged(store, id, stored, read))) continue;
    const study = { ...read.study, components: stored.study.components };
    return { ...read, study, files: await sourceOf({ store, machine: stored.machine }, id, stored).files() };
  }
  return read;
}

export function describeEarlier({ sources, priors = [] }: Earlier): string[] {
  const counts = sources.map(({ from, count }) => `${counted(count, 'sample')} from ${from}`);
  return [
    ...(counts.length > 0 ? [`Reuse: ${counts.join(', ')}`] : []),
    ...priors.map(({ from, fits }) => `Prior: ${from}, for ${Object.keys(fits).join(', ')}`),
  ];
}
