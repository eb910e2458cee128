import type { StudyResult } from '../../shared/contracts/study';
import { InputError } from '../../shared/errors';
import { concludeDeployed } from '../../shared/loop/conclude';
import type { Model } from '../../shared/models/model';
import { extent } from '../../shared/numerics/statistics';
import { groupBy } from '../../shared/numerics/vectors';
import { labelsCsv } from '../../shared/phases/label';
import { renderReport, resultFiles } from '../../shared/report/render';
import type { RoundErrors } from '../../shared/study/findings';
import type { Origin } from '../../shared/study/origin';
import type { Sample, StoredSample } from '../../shared/study/sample';
import type { Warning } from '../../shared/study/warnings';
import { suggest } from '../../shared/text/suggest';
import type { PhaseSource } from '../phases/stored';
import { loadPhases, type StoredPhases } from '../phases/stored';
import { listArtifacts, loadArtifactWarnings } from '../store/artifacts';
import { KEYS } from '../store/keys';
import type { Store, StoredRun, StoredStudy } from '../store/store';
import { loadOpener, VERSION } from '../study/origin';
import { findRun, loadJsonFile, loadPriors, loadSamples, loadStudy } from '../study/stored';

type Files = Record<string, string>;

const UNFINISHED: Warning = {
  kind: 'unfinished',
  message: 'The study has not finished. This is what its samples show so far.',
};

/** Stands in for `concludeDeployed`, so that a worker can fit the model of an unfinished study in a thread. */
type Concluding = (
  ...values: Parameters<typeof concludeDeployed>
) => ReturnType<typeof concludeDeployed> | Promise<ReturnType<typeof concludeDeployed>>;

/** One file of a stored run, by its name in the exported folder: `model.json`, or `artifacts/3/flame.svg`. */
export async function exportedFile(
  store: Store,
  id: string,
  name: string,
  concluding?: Concluding,
): Promise<Uint8Array> {
  const artifacts = await listArtifacts(store, id);
  const artifact = artifacts.find((each) => each.name === name);
  if (artifact) return artifact.read();
  const files = await exportedFiles(store, id, concluding);
  if (Object.hasOwn(files, name)) return Buffer.from(files[name]);
  const names = [...Object.keys(files), ...artifacts.map((each) => each.name)];
  throw new InputError(`"${id}" has no file "${name}". ${suggest(name, names)}`);
}

/** The text of each file that a stored run gives, by name. Its artifacts are apart, in `listArtifacts`. */
export async function exportedFiles(
  store: Store,
  id: string,
  concluding: Concluding = concludeDeployed,
): Promise<Files> {
  const run = await findRun(store, id);
  if (run.kind !== 'phases') return studyFiles(store, run, concluding);
  const phases = await loadPhases(store, id);
  if (!phases) throw new InputError(`"${id}" did not finish its training, so it has nothing to export.`);
  return {
    ...phaseFiles(phases),
    'result.json': `${JSON.stringify(phases.result, null, 2)}\n`,
    'report.html': renderReport({
      phases,
      origin: { ...(await loadOpener(store, id)), drawnBy: VERSION, startedAtMs: run.startedAtMs },
    }),
  };
}

/** The text of the performance model of the study from which a `phases` run learned, if there is one. */
export async function modelBehindPhases(store: Store, id: string): Promise<string | undefined> {
  const source = await store.documents.get<PhaseSource>(id, KEYS.phaseSource);
  const model = source?.study && (await store.files.get(source.study.id, KEYS.model));
  return model && new TextDecoder().decode(model);
}

/** A study that did not complete gets a model of the samples that it has. */
async function studyFiles(store: Store, run: StoredRun, concluding: Concluding): Promise<Files> {
  const { id: studyId, kind } = run;
  const stored = await loadStudy(store, { studyId, storeId: store.id });
  const problem = stored.study;
  const reused = (await store.documents.get<Sample[]>(studyId, KEYS.reused)) ?? [];
  const own = await withArtifacts(store, studyId);
  const samples = [...reused, ...own];
  const origin = await originOf(store, run, stored, own);
  const rounds = await store.documents.list<RoundErrors>(studyId, KEYS.roundErrors);
  const errorsByRound = [...rounds.values()].sort((left, right) => left.deployments - right.deployments);
  const result = await store.documents.get<StudyResult>(studyId, KEYS.result);
  if (!result) {
    const priors = await loadPriors(store, studyId);
    const { model, findings } = await concluding({ ...problem, priors }, await loadSamples(store, studyId));
    const warnings = [
      ...(kind === 'study' ? [UNFINISHED] : []),
      ...findings.warnings,
      ...(await loadArtifactWarnings(store, studyId)),
    ];
    return resultFiles({ problem, origin, samples, errorsByRound, model, result: { ...findings, warnings } });
  }
  const model = (await loadJsonFile<Model>(store, studyId, KEYS.model)) as Model;
  const phases = result.phases && (await loadPhases(store, result.phases.id));
  return {
    ...resultFiles({ problem, origin, samples, errorsByRound, model, result, phases }),
    ...(phases && phaseFiles(phases)),
  };
}

async function originOf(
  store: Store,
  { id, startedAtMs }: StoredRun,
  { study: { components, hosts }, machine }: StoredStudy,
  samples: readonly StoredSample[],
): Promise<Origin> {
  const [, lastAtMs] = extent(samples.flatMap(({ timeline }) => timeline.map(({ endedAtMs }) => endedAtMs)));
  return {
    // 0.1.0 recorded only the machine's id, which is its name and a random ending.
    ...((await loadOpener(store, id)) ?? { hostName: machine.replace(/-\w+$/, '') }),
    drawnBy: VERSION,
    startedAtMs,
    endedAtMs: lastAtMs > startedAtMs ? lastAtMs : undefined,
    hostKinds: [...new Set(components.map(({ host }) => hosts[host].kind))],
  };
}

/** The study's own samples, each with the names of its artifacts, for the report to link to. */
async function withArtifacts(store: Store, studyId: string): Promise<(StoredSample & { artifacts?: string[] })[]> {
  const artifacts = groupBy(await listArtifacts(store, studyId), ({ number }) => number);
  return (await store.samples.list(studyId)).map((sample) => ({
    ...sample,
    artifacts: artifacts.get(sample.number)?.map(({ name }) => name),
  }));
}

function phaseFiles({ model, traces, labels, times }: StoredPhases): Files {
  return {
    'phase-model.json': `${JSON.stringify(model)}\n`,
    'labels.csv': labelsCsv(traces, labels, model),
    ...(times && { 'phase-times.json': `${JSON.stringify(times)}\n` }),
  };
}
