import { bestSoFar } from '../../shared/advice/criteria';
import type { StudyResult, StudyStatus } from '../../shared/contracts/study';
import { extent } from '../../shared/numerics/statistics';
import { totalSpend } from '../../shared/study/budget';
import { countStatuses } from '../../shared/study/sample';
import { KEYS } from '../store/keys';
import type { Store, StoredRun } from '../store/store';
import { loadSamples, loadStudy } from '../study/stored';

/** The status of a study that no worker is there to answer for, as far as the store knows it. */
export async function storedStatus(store: Store, { id, state, startedAtMs }: StoredRun): Promise<StudyStatus> {
  const { study } = await loadStudy(store, { studyId: id, storeId: store.id });
  const samples = await store.samples.list(id);
  const result = await store.documents.get<StudyResult>(id, KEYS.result);
  const [, lastAtMs] = extent([
    startedAtMs,
    ...samples.flatMap(({ timeline }) => timeline.map(({ endedAtMs }) => endedAtMs)),
  ]);
  const errors = Object.entries(result?.metrics ?? {}).flatMap(([name, { heldOutError }]) =>
    heldOutError ? [[name, heldOutError.typical]] : [],
  );
  return {
    stage: state === 'running' ? 'sampling' : state,
    round: samples.at(-1)?.round ?? 0,
    budget: (await store.documents.get(id, KEYS.budget)) ?? study.budget,
    spent: { deployments: samples.length, timeMs: lastAtMs - startedAtMs, cost: totalSpend(study.cost, samples) },
    running: 0,
    counts: countStatuses(samples),
    errors: errors.length > 0 ? Object.fromEntries(errors) : undefined,
    best: bestSoFar(study, await loadSamples(store, id)),
    recent: [],
  };
}
