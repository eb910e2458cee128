import { z } from 'zod';
import type { StudyKey } from '../../shared/contracts/deployment';
import { InputError } from '../../shared/errors';
import { LIMITS } from '../../shared/limits';
import { type HeadStart, headStartOf, type More, withMore } from '../../shared/study/more';
import { formatNumber } from '../../shared/text/quantities';
import { threadFunction } from '../compute/pool';
import type { Dependencies } from '../context/dependencies';
import { inheritArtifacts } from '../store/artifacts';
import { KEYS } from '../store/keys';
import type { Store, StoredRun, StoredStudy } from '../store/store';
import { gatherEarlier, type readReusedTable } from './earlier';
import { saveOpener } from './origin';
import type { learnPrior } from './priors';
import type { ReadStudy } from './read-study';
import { digestsOf, saveStudy } from './stored';

const readStudySource = threadFunction<typeof import('./read-study').readStudySource>(
  require.resolve('./read-study'),
  'readStudySource',
);

const readTableInThread = threadFunction<typeof readReusedTable>(require.resolve('./earlier'), 'readReusedTable');
const learnInThread = threadFunction<typeof learnPrior>(require.resolve('./priors'), 'learnPrior');

/** The workflow that a user started. */
export interface RunIds {
  readonly workflowId: string;
  readonly runId: string;
}

export type OpenedStudy = StoredStudy & { readonly key: StudyKey };

const moreSchema = z.strictObject({ from: z.string().min(1), deployments: z.int().min(1).max(LIMITS.budget) });

/** Checks a study and what it takes from earlier ones, and only then stores them. */
export async function openStudy(
  deps: Dependencies,
  ids: RunIds,
  input: unknown,
  signal: AbortSignal,
): Promise<OpenedStudy & { readonly headStart?: HeadStart }> {
  const { source, more } = splitInput(input);
  const read = await readStudy(deps, source, signal);
  const readTable: typeof readReusedTable = (...details) => deps.pool.runNow(readTableInThread, details, signal);
  const learn: typeof learnPrior = (...details) => deps.pool.runNow(learnInThread, details, signal);
  const { store, studiesFolder } = deps;
  if (more && (await store.runs.get(more.from))?.state === 'running') {
    throw new InputError(`more: "${more.from}" has not ended. Extend its budget instead.`);
  }
  const { reused, inherited, priors } = await gatherEarlier({ store, studiesFolder, readTable, learn }, read, more);
  const headStart = headStartOf(read.study, inherited);
  const study = more ? withMore(read.study, more.deployments, headStart) : read.study;
  if (study.budget.deployments > LIMITS.budget) {
    throw new InputError(`--more: a study may have ${formatNumber(LIMITS.budget)} deployments in all. Ask for fewer.`);
  }
  const opened = await storeStudy(deps, ids, 'study', { ...read, study });
  await store.documents.put(ids.workflowId, KEYS.reused, reused);
  if (priors) await store.documents.put(ids.workflowId, KEYS.priors, priors);
  const heirs = new Map<string, string>();
  for (const [index, sample] of inherited.entries()) {
    // Its logs and traces stay with the earlier study, and deleting this one must leave them alone.
    const deploymentId = `${ids.workflowId}-${index + 1}${opened.childSuffix}`;
    await store.samples.add(ids.workflowId, { ...sample, number: index + 1, deploymentId });
    heirs.set(sample.deploymentId, deploymentId);
  }
  if (more && heirs.size > 0) await inheritArtifacts(store, more.from, ids.workflowId, heirs);
  return { ...opened, headStart: more && headStart };
}

function splitInput(input: unknown): { source: unknown; more?: More } {
  if (typeof input !== 'object' || input === null || !('more' in input)) return { source: input };
  const { more, ...source } = input;
  const parsed = moreSchema.optional().safeParse(more);
  if (parsed.success) return { source, more: parsed.data };
  throw new InputError(
    `more: must be {"from": "ID", "deployments": N}, with N from 1 to ${formatNumber(LIMITS.budget)}.`,
  );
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
  if (run.executionId === runId) return saveOpener(store, id);
  throw new InputError(
    `The store already holds a ${run.kind} with the id "${id}". Start this one with another workflow id.`,
  );
}
