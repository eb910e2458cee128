import { InputError, isInputError } from '../../shared/errors';
import { LIMITS } from '../../shared/limits';
import type { ReusedTable } from '../../shared/loop/table-reuse';
import { isSameQuestion, type More } from '../../shared/study/more';
import type { GatheredPriors } from '../../shared/study/prior';
import {
  changesBetween,
  looksLikeTable,
  type ReusedSample,
  refusalOf,
  reusable,
  reuseSources,
  type StudyVersion,
} from '../../shared/study/reuse';
import type { Sample, StoredSample } from '../../shared/study/sample';
import { isShellScript, withoutComments } from '../../shared/study/shell-comments';
import type { ReuseSource, Study } from '../../shared/study/study';
import { suggest } from '../../shared/text/suggest';
import { readDecoded } from '../files/read-text';
import { KEYS } from '../store/keys';
import type { Store, StoredStudy } from '../store/store';
import { namedFile } from './named-file';
import { gatherPriors, type PriorContext } from './priors';
import type { ReadStudy } from './read-study';
import { digestsOf, loadAllowedStudy, loadPriors, loadSamples, sourceOf } from './stored';

/** What a study has before it deploys anything. */
export interface Earlier extends GatheredPriors {
  /** They cost no budget. */
  readonly reused: readonly Sample[];
  /** The samples of the unchanged study that this one goes on from, which become its own. */
  readonly inherited: readonly StoredSample[];
  /** How many samples each study or table gave. */
  readonly sources: readonly { readonly from: string; readonly count: number }[];
}

export interface EarlierContext extends Omit<PriorContext, 'folder'> {
  /** Stands in for `readReusedTable`, so that a worker can run it in a thread. */
  readonly readTable?: typeof readReusedTable;
}

/** Gathers what `reuse`, `prior` and `more` name, and changes nothing. Throws an InputError with every refusal. */
export async function gatherEarlier(context: EarlierContext, read: ReadStudy, more?: More): Promise<Earlier> {
  const { store } = context;
  const listed = reuseSources(read.study);
  const before = more && store && (await loadEarlier({ ...context, store }, more.from));
  const goesOn = more && before && (await isUnchanged(store, more.from, before, read));
  // What the earlier study reused comes through its own copy, since the original may have been deleted.
  const copied = before ? reuseSources(before.study).map((source) => JSON.stringify(source)) : [];
  const sources = listed.filter((source) => looksLikeTable(source.from) || !copied.includes(JSON.stringify(source)));
  if (more && !goesOn && !listed.some(({ from }) => from === more.from)) sources.unshift({ from: more.from });

  const problems: string[] = [];
  const gathered: (ReusedTable & ReuseSource)[] = [];
  for (const source of sources) {
    try {
      gathered.push({ ...source, ...(await gather(context, read, source)) });
    } catch (error) {
      if (!isInputError(error)) throw error;
      const key = listed.includes(source) ? 'reuse' : '--more';
      problems.push(...error.problems.map((problem) => `${key}: ${problem}`));
    }
  }
  if (problems.length > 0) throw new InputError(problems);

  // A study that goes on keeps the priors that it began with, since its own results may have replaced their files.
  const { priors, warnings } = goesOn
    ? { priors: await loadPriors(store, more.from), warnings: [] }
    : await gatherPriors(read.study, read.study.prior, { ...context, folder: read.folder });
  const copies = (goesOn && (await store.documents.get<Sample[]>(more.from, KEYS.reused))) || [];
  const all = [withoutRereadRows(copies, read.study), ...gathered.map(({ samples }) => samples)].flat();
  return {
    // One named study may itself have reused another.
    reused: [...new Map(all.map((sample) => [JSON.stringify(sample), sample])).values()],
    inherited: goesOn ? await store.samples.list(more.from) : [],
    sources: gathered.map(({ from, samples }) => ({ from, count: samples.length })),
    priors,
    warnings: [...gathered.flatMap((each) => each.warnings), ...warnings],
  };
}

async function gather(context: EarlierContext, read: ReadStudy, source: ReuseSource): Promise<ReusedTable> {
  const { store, studiesFolder, readTable = readReusedTable } = context;
  const { from, assume, isChangeOk } = source;
  const stored = await store?.documents.get<StoredStudy>(from, KEYS.study);
  if (!store || !stored) {
    if (looksLikeTable(from)) return readTable(await namedFile(from, read.folder, studiesFolder), read.study, source);
    const known = ((await store?.runs.list()) ?? []).filter(({ kind }) => kind !== 'phases').map((run) => run.id);
    const hint = `${suggest(from, known.reverse())} A table's name must end in .csv, .tsv, .txt, .json or .jsonl.`;
    throw new InputError(`the store holds no study "${from}". ${hint}`);
  }
  // Without the user's word, only a study that holds the very same scripts can read another's samples.
  if (assume || isChangeOk) await loadEarlier({ store, studiesFolder }, from);
  const refusal = refusalOf(source, stored, await versionBeside(store, from, stored, read));
  if (refusal) throw new InputError(refusal);
  return {
    samples: reusable(withoutRereadRows(await loadSamples(store, from), read.study), read.study, source),
    warnings: [],
  };
}

export async function readReusedTable(file: string, study: Study, source: ReuseSource): Promise<ReusedTable> {
  // Loaded only here, so that a study with no table is checked without the readers of tables.
  const { reusedFromTable } =
    require('../../shared/loop/table-reuse') as typeof import('../../shared/loop/table-reuse');
  const { text, warnings } = await readDecoded(file, LIMITS.tableFileBytes);
  const table = reusedFromTable(text, study, source);
  return { ...table, warnings: [...warnings, ...table.warnings] };
}

/** A table that the study names is read again, so the rows that an earlier study took from it are out of date. */
function withoutRereadRows(samples: readonly ReusedSample[], study: Study): Sample[] {
  const names = reuseSources(study).map(({ from }) => from);
  return samples.filter(({ row }) => !row || !names.includes(row.table));
}

function loadEarlier(context: { store: Store; studiesFolder?: string }, studyId: string): Promise<StoredStudy> {
  return loadAllowedStudy(context, { studyId, storeId: context.store.id });
}

/** Whether the stored study differs from this one in nothing but its budget and its scripts' comments. */
export async function isUnchanged(store: Store, id: string, stored: StoredStudy, read: ReadStudy): Promise<boolean> {
  if (!isSameQuestion(stored.study, read.study)) return false;
  return changesBetween(stored, await versionBeside(store, id, stored, read)).length === 0;
}

/** The study that was read, in which a shell script keeps the stored one's digest if only its comments differ. */
async function versionBeside(
  store: Store,
  id: string,
  stored: StoredStudy,
  { study, files }: ReadStudy,
): Promise<StudyVersion> {
  const fileDigests = digestsOf(files);
  const textOf = (content: Uint8Array): string => Buffer.from(content).toString('latin1');
  const edited = files.filter(
    (file) =>
      stored.fileDigests[file.path] !== fileDigests[file.path] && isShellScript(file.path, textOf(file.content)),
  );
  const originals = edited.length > 0 ? await sourceOf({ store, machine: stored.machine }, id, stored).files() : [];
  for (const file of edited) {
    const original = originals.find((each) => each.path === file.path);
    if (original && withoutComments(textOf(original.content)) === withoutComments(textOf(file.content))) {
      fileDigests[file.path] = stored.fileDigests[file.path];
    }
  }
  return { study, fileDigests };
}
