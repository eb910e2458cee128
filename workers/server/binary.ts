import { execFile } from 'node:child_process';
import { accessSync, constants, existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { InputError, messageOf } from '../../shared/contracts/input-error';
import { whileLocked } from '../file-lock';
import type { Settings } from '../settings';

const VERSION = '1.7.0';
const CONDA_CLIENTS = ['micromamba', 'mamba', 'conda'];

/** Finds the Temporal CLI, which holds the server and the Web UI, or installs it in the user's cache. */
export async function findTemporal(settings: Settings, tell: (news: string) => void): Promise<string> {
  if (settings.temporalBinary) {
    const named = isProgram(settings.temporalBinary)
      ? path.resolve(settings.temporalBinary)
      : onPath(settings.temporalBinary, settings);
    if (named) return named;
    throw new InputError(
      `SONDE_TEMPORAL_BIN is "${settings.temporalBinary}", which is not a program. Point it at the Temporal CLI, or unset it.`,
    );
  }
  const folder = path.join(settings.cacheFolder, `temporal-${VERSION}`);
  const found = onPath('temporal', settings) ?? installedIn(folder);
  return found ?? whileLocked(`${folder}.lock`, async () => installedIn(folder) ?? install(folder, settings, tell));
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function onPath(name: string, { environment }: Settings): string | undefined {
  const folders = (environment.PATH ?? '').split(path.delimiter).filter(path.isAbsolute);
  return folders.map((folder) => path.join(folder, name)).find(isProgram);
}

function installedIn(folder: string): string | undefined {
  const programs = path.join(folder, 'bin');
  if (existsSync(`${folder}.unfinished`) || !existsSync(programs)) return undefined;
  return readdirSync(programs)
    .filter((name) => name.startsWith('temporal'))
    .map((name) => path.join(programs, name))
    .find(isProgram);
}

async function install(folder: string, settings: Settings, tell: (news: string) => void): Promise<string> {
  const condaClients = CONDA_CLIENTS.flatMap((name) => onPath(name, settings) ?? []);
  const ways = [...condaClients.map((client) => () => installWithConda(client, folder)), () => downloadWithSdk(folder)];
  const failures: string[] = [];
  tell(`Installing the Temporal server in ${folder}. This happens once.`);
  for (const way of ways) {
    try {
      writeFileSync(`${folder}.unfinished`, '');
      rmSync(folder, { recursive: true, force: true });
      await way();
      rmSync(`${folder}.unfinished`);
      const installed = installedIn(folder);
      if (installed) return installed;
    } catch (error) {
      failures.push(`  ${messageOf(error).trim().slice(-400)}`);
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

async function installWithConda(client: string, folder: string): Promise<void> {
  const source = ['--override-channels', '--channel', 'conda-forge', `temporalio-cli=${VERSION}`];
  await promisify(execFile)(client, ['create', '--yes', '--quiet', '--prefix', folder, ...source]);
}

/** The SDK downloads the CLI only as part of starting a server, so one is started and stopped. */
async function downloadWithSdk(folder: string): Promise<void> {
  const { TestWorkflowEnvironment } = await import('@temporalio/testing');
  const downloadDir = path.join(folder, 'bin');
  mkdirSync(downloadDir, { recursive: true });
  const executable = { type: 'cached-download', downloadDir, version: `v${VERSION}` } as const;
  await (await TestWorkflowEnvironment.createLocal({ server: { executable } })).teardown();
}
