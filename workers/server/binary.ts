import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { namesIn, tolerating } from '../../activities/files/disk';
import { InputError, messageOf } from '../../shared/errors';
import type { Waiter } from '../home/file-lock';
import { whileLocked } from '../home/file-lock';
import type { Settings } from '../home/settings';
import { type ServerState, seriesIn } from './state';

const CLI_VERSION = '1.7.0';
/** The server inside that CLI. */
const INSTALLED_SERIES = '1.31';
const CONDA_CLIENTS = ['micromamba', 'mamba', 'conda'];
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

function folderOf({ cacheFolder }: Settings): string {
  return path.join(cacheFolder, `temporal-${CLI_VERSION}`);
}

/** The Temporal CLI in the user's cache, if its installation was finished. */
function installed(settings: Settings): string | undefined {
  const folder = folderOf(settings);
  if (existsSync(`${folder}.unfinished`)) return undefined;
  return namesIn(path.join(folder, 'bin'))
    .filter((name) => name.startsWith('temporal'))
    .map((name) => path.join(folder, 'bin', name))
    .find(isProgram);
}

/** Installs the Temporal CLI in the user's cache, unless another command does so first. */
function install(settings: Settings, waiter: Waiter): Promise<string> {
  return whileLocked(
    `${folderOf(settings)}.lock`,
    waiter,
    async () => installed(settings) ?? tryInstallers(settings, waiter),
  );
}

async function tryInstallers(settings: Settings, { tell, signal }: Waiter): Promise<string> {
  const folder = folderOf(settings);
  const source = ['--override-channels', '--channel', 'conda-forge', `temporalio-cli=${CLI_VERSION}`];
  const installers = [
    ...CONDA_CLIENTS.flatMap((name) => onPath(name, settings).slice(0, 1)).map((client) => [
      client,
      ...['create', '--yes', '--quiet', '--prefix', folder, ...source],
    ]),
    [process.execPath, path.join(__dirname, 'download.js'), path.join(folder, 'bin'), `v${CLI_VERSION}`],
  ];
  const failures: string[] = [];
  tell(`Installing the Temporal server in ${folder}. This happens once.`);
  for (const installer of installers) {
    try {
      writeFileSync(`${folder}.unfinished`, '');
      rmSync(folder, { recursive: true, force: true });
      await runInstaller(installer, signal);
      rmSync(`${folder}.unfinished`);
      const program = installed(settings);
      if (program) return program;
    } catch (error) {
      signal?.throwIfAborted();
      failures.push(`  ${messageOf(error)}`);
    }
  }
  throw new Error(
    [
      'No Temporal server was found, and none could be installed:',
      ...failures,
      'Install the Temporal CLI (https://docs.temporal.io/cli) on PATH, name it in SONDE_TEMPORAL_BIN, or set TEMPORAL_ADDRESS to a running service.',
    ].join('\n'),
  );
}

/** The installer leads a process group, so that an interruption also ends its children. */
async function runInstaller([program, ...args]: readonly string[], signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted();
  const child = spawn(program, args, { detached: true, stdio: ['ignore', 'ignore', 'pipe'] });
  const kill = (): void => void tolerating(['ESRCH'], () => process.kill(-(child.pid as number), 'SIGKILL'));
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr += text;
  });
  signal?.addEventListener('abort', kill);
  const [status] = await once(child, 'close').finally(() => signal?.removeEventListener('abort', kill));
  if (status !== 0) throw new Error(`${path.basename(program)}: ${stderr.trim().slice(-400)}`);
}

function isProgram(file: string): boolean {
  return which.sync(path.resolve(file), { nothrow: true }) !== null;
}

/** Every program of this name, in the order of PATH. Relative entries are left out, so the working folder cannot supply one. */
function onPath(name: string, { environment }: Settings): string[] {
  return (which.sync(name, { path: environment.PATH ?? '', all: true, nothrow: true }) ?? []).filter(path.isAbsolute);
}
