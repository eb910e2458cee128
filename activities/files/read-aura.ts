import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { parseApplication } from '../../shared/aura/description';
import { auraToStudy, type ImportedStudy } from '../../shared/aura/to-study';
import { InputError } from '../../shared/errors';
import { LIMITS } from '../../shared/limits';
import { isWithin } from './disk';
import { readText } from './read-text';

const DESCRIPTION = 'description.json';

/** `location` is the application's folder, or its description.json. */
export async function readAura(location: string): Promise<ImportedStudy> {
  const folder = path.basename(location) === DESCRIPTION ? path.dirname(location) : location;
  const fileName = path.join(folder, DESCRIPTION);
  const application = parseApplication(await readText(fileName, LIMITS.studyFileBytes), fileName);
  const scripts = new Map<string, string>();
  for (const { file } of application.modules.flatMap((module) => module.scripts)) {
    scripts.set(file, await readScript(folder, file));
  }
  return auraToStudy(application, scripts, fileName);
}

/** The script is printed, so a description from elsewhere must not be able to name just any file. */
async function readScript(folder: string, file: string): Promise<string> {
  const location = path.join(folder, file);
  const real = await realpath(location).catch(() => undefined);
  if (real !== undefined && !isWithin(real, await realpath(folder))) {
    throw new InputError(`The script ${file} is outside ${folder}. Copy it in.`);
  }
  return readText(location, LIMITS.auraScriptBytes);
}
