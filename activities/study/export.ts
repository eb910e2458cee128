import { InputError } from '../../shared/contracts/input-error';
import type { Sample } from '../../shared/contracts/sample';
import type { StudyResult } from '../../shared/contracts/study';
import { conclude } from '../../shared/study/conclude';
import { resultFiles } from '../../shared/study/result-files';
import { suggest } from '../../shared/text/suggest';
import { KEYS } from '../store/keys';
import type { Store, StoredRun } from '../store/store';
import { loadSamples, loadStudy } from './stored';

export async function findRun(store: Store, id: string): Promise<StoredRun> {
  const run = await store.runs.get(id);
  if (run) return run;
  const known = (await store.runs.list()).map((each) => each.id).reverse();
  const hint = known.length > 0 ? suggest(id, known) : 'It is empty. Is this the right folder, or SONDE_HOME?';
  throw new InputError(`The store holds nothing with the id "${id}". ${hint}`);
}

/** The text of each of a study's files, by name. One that did not complete gets a model of the samples that it has. */
export async function studyFiles(store: Store, studyId: string): Promise<Record<string, string>> {
  const { study: problem } = await loadStudy(store, { studyId, storeId: store.id });
  const samples = [
    ...((await store.documents.get<Sample[]>(studyId, KEYS.reused)) ?? []),
    ...(await store.samples.list(studyId)),
  ];
  const result = await store.documents.get<StudyResult>(studyId, KEYS.result);
  const modelFile = await store.files.get(studyId, KEYS.model);
  if (result && modelFile)
    return resultFiles({ problem, samples, result, model: JSON.parse(Buffer.from(modelFile).toString()) });
  const { model, findings } = conclude(problem, await loadSamples(store, studyId));
  return resultFiles({ problem, samples, model, result: findings });
}
