import { existsSync } from 'node:fs';
import path from 'node:path';
import { InputError, isInputError } from '../../shared/errors';
import { LIMITS } from '../../shared/limits';
import type { ReadPrior, RelatedStudy } from '../../shared/loop/priors';
import type { Model } from '../../shared/models/model';
import type { Prior } from '../../shared/study/prior';
import { looksLikeTable } from '../../shared/study/reuse';
import type { Problem } from '../../shared/study/study';
import type { Warning } from '../../shared/study/warnings';
import { suggest } from '../../shared/text/suggest';
import { readDecoded } from '../files/read-text';
import { KEYS } from '../store/keys';
import type { Store } from '../store/store';
import { namedFile } from './named-file';
import { loadAllowedStudy, loadJsonFile, loadSamples } from './stored';

/** Each is a weight to learn from a few samples, and a model to carry in the model file. */
const MOST_PRIORS = 8;

export interface PriorContext {
  /** Where paths start. */
  readonly folder?: string;
  /** Absent where no store is read. */
  readonly store?: Store;
  readonly studiesFolder?: string;
  /** Stands in for `learnPrior`, so that a worker can run it in a thread. */
  readonly learn?: typeof learnPrior;
}

export interface GatheredPriors {
  /** Absent when none is named, so that the result can be spread into a problem. */
  readonly priors?: readonly Prior[];
  readonly warnings: readonly Warning[];
}

/** Reads and fits the studies, models and tables of these names. Throws an InputError with every refusal. */
export async function gatherPriors(
  problem: Problem,
  names: readonly string[] = [],
  { learn = learnPrior, ...context }: PriorContext = {},
): Promise<GatheredPriors> {
  if (names.length > MOST_PRIORS) throw new InputError(`prior: a study may have ${MOST_PRIORS}. Keep the closest.`);
  const read: ReadPrior[] = [];
  const problems: string[] = [];
  for (const name of new Set(names)) {
    try {
      read.push(await learn(problem, name, await locate(name, context)));
    } catch (error) {
      if (!isInputError(error)) throw error;
      problems.push(...error.problems.map((each) => `prior: ${each}`));
    }
  }
  if (problems.length > 0) throw new InputError(problems);
  return {
    priors: read.length > 0 ? read.map(({ prior }) => prior) : undefined,
    warnings: read.flatMap(({ warnings }) => warnings),
  };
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
  const known = ((await store?.runs.list()) ?? []).filter(({ kind }) => kind === 'study').map(({ id }) => id);
  const hint = store
    ? `no study in the store. ${suggest(name, known.reverse())}`
    : 'no store is read here. For a study, write it with "sonde export", and name that folder.';
  throw new InputError(`"${name}" is no model file, table or folder of results, and ${hint}`);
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
