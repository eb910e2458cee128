import { stat } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { InputError } from '../../shared/errors';
import { LIMITS } from '../../shared/limits';
import { type OuterCheck, parseProblemText, parseStudy, parseStudyText } from '../../shared/study/file/parse';
import { HOST_CAPABILITIES } from '../../shared/study/hosts/kinds';
import { secretsNamedBy } from '../../shared/study/mentions';
import type { Mistake } from '../../shared/study/mistake';
import type { Problem, Study } from '../../shared/study/study';
import { withinTime } from '../compute/time-limit';
import { allowedPath } from '../context/allowed-path';
import { readText } from '../files/read-text';
import type { HostContext } from '../hosts/host';
import { checkSnapshotPaths } from '../hosts/local/snapshots/roots';
import { collectFiles, type StudyFiles } from './travelling-files';

export interface ReadStudy extends StudyFiles {
  readonly study: Study;
  /** Absent for a study that was given inline. */
  readonly folder?: string;
}

/** The machine that will run the study. */
export type Surroundings = Pick<HostContext, 'home' | 'environment'>;

const sourceSchema = z.union([
  z.strictObject({ file: z.string().min(1), set: z.array(z.string()).optional() }),
  z.strictObject({ study: z.json() }),
]);

/** Checks a workflow's `{"file": …}` or `{"study": …}`, and reads the study. */
export async function readStudySource({
  source,
  studiesFolder,
  ...surroundings
}: Surroundings & { source: unknown; studiesFolder?: string }): Promise<ReadStudy> {
  const { data } = sourceSchema.safeParse(source);
  if (!data) {
    const keys =
      typeof source === 'object' && source !== null
        ? `has the keys ${JSON.stringify(Object.keys(source))}`
        : 'is no object';
    throw new InputError(`The input must be either {"file": "PATH"} or {"study": {…}}, and this one ${keys}.`);
  }
  if ('file' in data) {
    // An override could replace a script, so it amounts to an inline study.
    if (studiesFolder !== undefined && data.set?.length) {
      throw new InputError(
        'This worker runs the study files in its --studies folder only as they are. Leave out --set.',
      );
    }
    const file = await allowedPath(data.file, studiesFolder);
    const stats = await stat(file).catch(() => undefined);
    // Reading one could wait for ever, and cannot be cancelled.
    if (stats?.isFIFO() || stats?.isCharacterDevice())
      throw new InputError(`${file} is a pipe or a device. Save the study in a file.`);
    return readStudyFile(file, surroundings, data.set);
  }
  if (studiesFolder !== undefined) {
    throw new InputError(
      'This worker runs only the study files in its --studies folder. Start one with {"file": "NAME"}.',
    );
  }
  const study = inTime('The study', () => parseStudy(data.study, checkAgainst(surroundings)));
  if (study.files)
    throw new InputError('files: an inline study has no folder to take them from. Start it with {"file": "PATH"}.');
  return { study, files: [], largeFileStamps: {} };
}

/** Without `surroundings`, what depends on the worker, such as its secrets, goes unchecked. */
export async function readStudyFile(
  file: string,
  surroundings?: Surroundings,
  overrides?: readonly string[],
): Promise<ReadStudy> {
  const text = await readText(file, LIMITS.studyFileBytes);
  const study = inTime(file, () => parseStudyText(text, file, surroundings && checkAgainst(surroundings), overrides));
  const folder = path.dirname(path.resolve(file));
  return { study, folder, ...(await collectFiles(study, folder)) };
}

/** A study file that Sonde will not deploy, and that therefore needs no steps. */
export async function readProblemFile(file: string): Promise<Problem> {
  const text = await readText(file, LIMITS.studyFileBytes);
  return inTime(file, () => parseProblemText(text, file));
}

/** The limits on a study's size leave ways to make its checks take very long. */
function inTime<Parsed>(name: string, parse: () => Parsed): Parsed {
  const parsed = withinTime(1000 * LIMITS.studyCheckSeconds, parse);
  if (parsed) return parsed.value;
  throw new InputError(`${name} takes over ${LIMITS.studyCheckSeconds} s to check. Shorten its longest lists.`);
}

function checkAgainst(surroundings: Surroundings): OuterCheck {
  return (study) => [...checkSecrets(study, surroundings), ...checkSnapshots(study, surroundings)];
}

function checkSnapshots({ components, hosts }: Study, surroundings: Surroundings): Mistake[] {
  return components
    .filter(({ host }) => HOST_CAPABILITIES[hosts[host]?.kind]?.sharesWorkerFiles)
    .flatMap(({ name, snapshot }) =>
      checkSnapshotPaths(snapshot || [], surroundings).map((message) => ({
        path: ['components', name, 'snapshot'],
        message,
      })),
    );
}

function checkSecrets(study: Study, { environment }: Surroundings): Mistake[] {
  return secretsNamedBy(study)
    .filter(({ name }) => !environment[name])
    .map(({ path, name }) => ({ path, message: `the secret ${name} is not set. Export it where the worker runs` }));
}
