import { stat } from 'node:fs/promises';
import path from 'node:path';
import { InputError, isInputError } from '../../shared/errors';
import { LIMITS } from '../../shared/limits';
import type { ReusedTable } from '../../shared/loop/table-reuse';
import { isSameQuestion, type More } from '../../shared/study/more';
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
import type { Warning } from '../../shared/study/warnings';
import { suggest } from '../../shared/text/suggest';
import { allowedPath } from '../context/allowed-path';
import { readDecoded } from '../files/read-text';
import { KEYS } from '../store/keys';
import type { Store, StoredStudy } from '../store/store';
import type { ReadStudy } from './read-study';
import { digestsOf, loadAllowedStudy, loadSamples, sourceOf } from './stored';

/** What a study has before it deploys anything. */
export interface Earlier {
  /** They cost no budget. */
  readonly reused: readonly Sample[];
  /** The samples of the unchanged study that this one goes on from, which become its own. */
  readonly inherited: readonly StoredSample[];
  /** How many samples each study or table gave. */
  readonly sources: readonly { readonly from: string; readonly count: number }[];
  readonly warnings: readonly Warning[];
}

export interface EarlierContext {
  /** Absent where no store exists yet. */
  readonly store?: Store;
  readonly studiesFolder?: string;
  /** Stands in for `readReusedTable`, so that a worker can run it in a thread. */
  readonly readTable?: typeof readReusedTable;
}

/** Gathers what `reuse` and `more` name, and changes nothing. Throws an InputError with every refusal. */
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

  const copies = (goesOn && (await store.documents.get<Sample[]>(more.from, KEYS.reused))) || [];
  const all = [withoutRereadRows(copies, read.study), ...gathered.map(({ samples }) => samples)].flat();
  return {
    // One named study may itself have reused another.
    reused: [...new Map(all.map((sample) => [JSON.stringify(sample), sample])).values()],
    inherited: goesOn ? await store.samples.list(more.from) : [],
    sources: gathered.map(({ from, samples }) => ({ from, count: samples.length })),
    warnings: gathered.flatMap(({ warnings }) => warnings),
  };
}

async function gather(context: EarlierContext, read: ReadStudy, source: ReuseSource): Promise<ReusedTable> {
  const { store, studiesFolder, readTable = readReusedTable } = context;
  const { from, assume, isChangeOk } = source;
  const stored = await store?.documents.get<StoredStudy>(from, KEYS.study);
  if (!store || !stored) {
    if (looksLikeTable(from)) {
      // The refusal must not tell where the worker's folder is, so it names the table as the study does.
      const file = await allowedPath(path.resolve(read.folder ?? '', from), studiesFolder).catch(() => {
        throw new InputError(
          `This worker reads only files inside its --studies folder, and "${from}" is not one of them.`,
        );
      });
      return readTable(file, read.study, source);
    }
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
  const stats = await stat(file).catch(() => undefined);
  // Reading one could wait for ever, and cannot be cancelled.
  if (stats?.isFIFO() || stats?.isCharacterDevice())
    throw new InputError(`${source.from} is a pipe or a device. Save the table in a file.`);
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
