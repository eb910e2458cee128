import type { StudyResult } from '../../shared/contracts/study';
import { InputError } from '../../shared/errors';
import { conclude } from '../../shared/loop/conclude';
import type { Model } from '../../shared/models/model';
import { labelsCsv } from '../../shared/phases/label';
import { renderReport, resultFiles } from '../../shared/report/render';
import type { RoundErrors } from '../../shared/study/findings';
import type { Sample } from '../../shared/study/sample';
import type { PhaseSource } from '../phases/stored';
import { loadPhases, type StoredPhases } from '../phases/stored';
import { KEYS } from '../store/keys';
import type { Store } from '../store/store';
import { findRun, loadJsonFile, loadSamples, loadStudy } from '../study/stored';

type Files = Record<string, string>;

/** The text of each file that a stored run gives, by name. */
export async function exportedFiles(store: Store, id: string): Promise<Files> {
  const run = await findRun(store, id);
  if (run.kind !== 'phases') return studyFiles(store, id);
  const phases = await loadPhases(store, id);
  if (!phases) throw new InputError(`"${id}" did not finish its training, so it has nothing to export.`);
  return {
    ...phaseFiles(phases),
    'result.json': `${JSON.stringify(phases.result, null, 2)}\n`,
    'report.html': renderReport({ phases }),
  };
}

/** The text of the performance model of the study from which a `phases` run learned, if there is one. */
export async function modelBehindPhases(store: Store, id: string): Promise<string | undefined> {
  const source = await store.documents.get<PhaseSource>(id, KEYS.phaseSource);
  const model = source?.study && (await store.files.get(source.study.id, KEYS.model));
  return model && new TextDecoder().decode(model);
}

/** A study that did not complete gets a model of the samples that it has. */
async function studyFiles(store: Store, studyId: string): Promise<Files> {
  const { study: problem } = await loadStudy(store, { studyId, storeId: store.id });
  const reused = (await store.documents.get<Sample[]>(studyId, KEYS.reused)) ?? [];
  const samples = [...reused, ...(await store.samples.list(studyId))];
  const rounds = await store.documents.list<RoundErrors>(studyId, KEYS.roundErrors);
  const errorsByRound = [...rounds.values()].sort((left, right) => left.deployments - right.deployments);
  const result = await store.documents.get<StudyResult>(studyId, KEYS.result);
  if (!result) {
    const { model, findings } = conclude(problem, await loadSamples(store, studyId));
    return resultFiles({ problem, samples, errorsByRound, model, result: findings });
  }
  const model = (await loadJsonFile<Model>(store, studyId, KEYS.model)) as Model;
  const phases = result.phases && (await loadPhases(store, result.phases.id));
  return {
    ...resultFiles({ problem, samples, errorsByRound, model, result, phases }),
    ...(phases && phaseFiles(phases)),
  };
}

function phaseFiles({ model, traces, labels, times }: StoredPhases): Files {
  return {
    'phase-model.json': `${JSON.stringify(model)}\n`,
    'labels.csv': labelsCsv(traces, labels, model),
    ...(times && { 'phase-times.json': `${JSON.stringify(times)}\n` }),
  };
}
