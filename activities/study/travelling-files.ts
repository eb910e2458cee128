import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { InputError, isInputError, messageOf } from '../../shared/errors';
import { formatBytes, LIMITS } from '../../shared/limits';
import { mentionedPaths, textIn } from '../../shared/study/mentions';
import { isShellScript } from '../../shared/study/shell-comments';
import type { Study } from '../../shared/study/study';
import { isWithin } from '../files/disk';
import type { SourceFile } from '../hosts/host';
import { stampOf } from './source-changes';

/** Something larger that a script mentions is data, not a script. It travels only when `files` lists it. */
const MAX_MENTIONED_BYTES = 1024 * 1024;

export interface StudyFiles {
  readonly files: readonly SourceFile[];
  readonly largeFileStamps: Readonly<Record<string, string>>;
}

/** What `files` lists, and the scripts that the study, or one of those scripts, names as `$SONDE_SOURCE/NAME`. */
export async function collectFiles(study: Study, studyFolder: string): Promise<StudyFiles> {
  const folder = await realpath(studyFolder);
  const found = new Map<string, SourceFile>();
  const largeFileStamps: Record<string, string> = {};
  let bytes = 0;

  async function add(relative: string, isListed: boolean, ancestors: readonly string[] = []): Promise<void> {
    const real = await realpath(path.join(folder, relative)).catch(() => undefined);
    if (real === undefined || !isWithin(real, folder)) {
      if (!isListed) return;
      const fault =
        real === undefined ? "is not in the study's folder" : "is a link out of the study's folder. Copy it in";
      throw new InputError(`files: "${relative}" ${fault}.`);
    }
    const stats = await stat(real);
    if (stats.isDirectory() && isListed && !ancestors.includes(real)) {
      for (const name of (await readdir(real)).sort()) {
        if (!['.git', '.sonde'].includes(name)) await add(path.posix.join(relative, name), true, [...ancestors, real]);
      }
    }
    if (!stats.isFile() || found.has(relative)) return;
    if (!isListed && stats.size > MAX_MENTIONED_BYTES) {
      largeFileStamps[relative] = await stampOf(real);
      return;
    }
    delete largeFileStamps[relative];
    bytes += stats.size;
    if (bytes > LIMITS.studyFilesBytes) {
      throw new InputError(
        `files: they pass ${formatBytes(LIMITS.studyFilesBytes)} at "${relative}". Fetch large data in a step instead.`,
      );
    }
    const content = await readFile(real);
    found.set(relative, { path: relative, isExecutable: (stats.mode & 0o100) !== 0, content });
    if (stats.size <= MAX_MENTIONED_BYTES) await addMentioned(content.toString('latin1'));
  }

  async function addMentioned(text: string): Promise<void> {
    for (const relative of mentionedPaths(text).map(path.posix.normalize)) {
      await add(relative, false).catch(unlessUnreadable);
      refuseCrlf(found.get(relative));
    }
  }

  for (const listed of new Set(study.files?.map(path.posix.normalize))) await add(listed, true).catch(refuseUnreadable);
  await addMentioned(textIn([study.components, study.hosts, study.telemetry]));
  return { files: [...found.values()], largeFileStamps };
}

function refuseUnreadable(error: unknown): never {
  throw isInputError(error)
    ? error
    : new InputError(`files: ${messageOf(error)}. Let the worker's user read it, or leave it out.`);
}

/** A script may name a file that only another user can read, and use it in place. */
function unlessUnreadable(error: unknown): void {
  if (isInputError(error)) throw error;
}

/** A shell takes a carriage return for part of the line's last word, and fails in ways that do not name it. */
function refuseCrlf(file: SourceFile | undefined): void {
  if (!file) return;
  const [firstLine] = Buffer.from(file.content.subarray(0, 200)).toString('latin1').split('\n');
  if (!firstLine.endsWith('\r') || !isShellScript(file.path, firstLine)) return;
  throw new InputError(
    `${file.path} has Windows line ends (CRLF), which a shell cannot run. Save it with LF, as dos2unix does.`,
  );
}
