import { InputError } from '../../shared/errors';
import { changesBetween, reusable } from '../../shared/study/reuse';
import type { Sample } from '../../shared/study/sample';
import { suggest } from '../../shared/text/suggest';
import { KEYS } from '../store/keys';
import type { Store, StoredStudy } from '../store/store';
import { loadSamples } from './stored';

/** The samples of the studies that `reuse` names. Refuses a study that measured something else. */
export async function gatherReused(store: Store, now: Pick<StoredStudy, 'study' | 'fileDigests'>): Promise<Sample[]> {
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
