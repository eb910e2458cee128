import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { InputError } from '../../shared/errors';
import type { Waiter } from '../file-lock';
import type { Settings } from '../settings';
import { INSTALLED_SERIES, install, installed } from './install';
import { isProgram, onPath } from './programs';
import { type ServerState, seriesIn } from './state';

const VERSION_TIMEOUT_MS = 60_000;

/**
 * Finds the Temporal CLI, which holds the server and the Web UI, or installs it in the user's cache.
 * The server never migrates its database, so where there is one, only a CLI with the server that made it will do.
 */
export async function findTemporal(settings: Settings, waiter: Waiter, state?: ServerState): Promise<string> {
  const series = state?.series();
  const named = namedProgram(settings);
  for (const program of named ? [named] : onPath('temporal', settings)) {
    if (!series || series === (await seriesOf(program))) return program;
  }
  if (!named && (!series || series === INSTALLED_SERIES)) return installed(settings) ?? install(settings, waiter);
  throw new InputError(
    `Temporal server ${series} made ${state?.database}, and ${named ? `${named} holds another` : 'no "temporal" on PATH holds that'} version. Point SONDE_TEMPORAL_BIN at a Temporal CLI with server ${series}. ${state?.howToStartAfresh}`,
  );
}

function namedProgram(settings: Settings): string | undefined {
  const name = settings.temporalBinary;
  if (!name) return undefined;
  const program = isProgram(name) ? path.resolve(name) : onPath(name, settings)[0];
  if (program) return program;
  throw new InputError(
    `SONDE_TEMPORAL_BIN is "${name}", which is not a program. Point it at the Temporal CLI, or unset it.`,
  );
}

function seriesOf(program: string): Promise<string | undefined> {
  return promisify(execFile)(program, ['--version'], { timeout: VERSION_TIMEOUT_MS }).then(
    ({ stdout }) => seriesIn(stdout),
    () => undefined,
  );
}
