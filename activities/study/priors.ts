import { existsSync } from 'node:fs';
import path from 'node:path';
import { InputError } from '../../shared/errors';
import { LIMITS } from '../../shared/limits';
import type { RelatedStudy } from '../../shared/loop/priors';
import type { Model } from '../../shared/models/model';
import { collectPriors, describeUnknownPrior, type GatheredPriors, type ReadPrior } from '../../shared/study/prior';
import { looksLikeTable } from '../../shared/study/reuse';
import type { Problem } from '../../shared/study/study';
import { readDecoded } from '../files/read-text';
import { KEYS } from '../store/keys';
import type { Store } from '../store/store';
import { namedFile } from './named-file';
import { loadAllowedStudy, loadJsonFile, loadSamples } from './stored';

export interface PriorContext {
  /** Where paths start. */
  readonly folder?: string;
  /** Absent where no store is read. */
  readonly store?: Store;
  readonly studiesFolder?: string;
  /** Stands in for `learnPrior`, so that a worker can run it in a thread. */
  readonly learn?: typeof learnPrior;
}

/** Reads and fits the studies, models and tables of these names. Throws an InputError with every refusal. */
export function gatherPriors(
  problem: Problem,
  names: readonly string[] = [],
  { learn = learnPrior, ...context }: PriorContext = {},
): Promise<GatheredPriors> {
  return collectPriors(names, async (name) => learn(problem, name, await locate(name, context)));
}

/** The stored study of that id, or else the path of a file. */
async function locate(name: string, { store, studiesFolder, folder }: PriorContext): Promise<RelatedStudy | string> {
  if (store && (await store.documents.get(name, KEYS.study))) {
    const { study } = await loadAllowedStudy({ store, studiesFolder }, { studyId: name, storeId: store.id });
    const model = await loadJsonFile<Model>(store, name, KEYS.model);
    return model ?? { space: study.space, metrics: study.metrics, samples: await loadSamples(store, name) };
  }
  if (looksLikeTable(name)) return namedFile(name, folder, studiesFolder);
  const inFolder = await namedFile(path.join(name, 'model.json'), folder, studiesFolder).catch(() => undefined);
  if (inFolder && existsSync(inFolder)) return inFolder;
  const studies = (await store?.runs.list())?.filter(({ kind }) => kind === 'study');
  throw new InputError(describeUnknownPrior(name, studies?.map(({ id }) => id).reverse()));
}

export async function learnPrior(problem: Problem, name: string, source: RelatedStudy | string): Promise<ReadPrior> {
  // Loaded only here, so that a study with no prior is checked without the models.
  const { priorOfStudy, priorOfText } =
    require('../../shared/loop/priors') as typeof import('../../shared/loop/priors');
  if (typeof source !== 'string') return { prior: priorOfStudy(problem, name, source), warnings: [] };
  const { text, warnings } = await readDecoded(source, Math.max(LIMITS.tableFileBytes, LIMITS.modelFileBytes));
  const read = priorOfText(problem, name, text);
  return { ...read, warnings: [...warnings, ...read.warnings] };
}
