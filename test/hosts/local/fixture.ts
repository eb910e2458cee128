import { chmodSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { HostProvider, HostRequest, Source } from '../../../activities/hosts/host';
import { inspectMachine, type Machine } from '../../../activities/hosts/local/machine';
import { createLocalProvider } from '../../../activities/hosts/local/provider';
import { rawPath } from '../../../activities/snapshots/raw-path';
import { Remover } from '../../../activities/snapshots/remover';
import { requestFor } from '../contract';

export const NO_FILES: Source = { files: async () => [] };

/** A folder with a space in its name, removed after the tests of the enclosing block. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'sonde test-')));
  chmodSync(folder, 0o755);
  afterAll(() => new Remover().remove(rawPath(folder)));
  return folder;
}

export function providerIn(home: string, machine: Partial<Machine> = {}, environment = process.env): HostProvider {
  return createLocalProvider({ home, environment }, { ...inspectMachine(environment), ...machine });
}

interface HostOptions {
  limits?: { cpus?: number; memory_mb?: number };
  snapshotPaths?: string[];
  source?: Source;
  machine?: Partial<Machine>;
  environment?: NodeJS.ProcessEnv;
}

/** Makes local hosts, and destroys them after each test of the enclosing block. */
export function localHosts(defaults: HostOptions = {}) {
  const made: { provider: HostProvider; request: HostRequest }[] = [];
  afterEach(() => Promise.all(made.splice(0).map(({ provider, request }) => provider.destroy(request))));
  const scratch = scratchFolder();
  const home = join(scratch, 'home');
  const create = async (options: HostOptions = {}) => {
    const { limits, snapshotPaths, source = NO_FILES, machine, environment } = { ...defaults, ...options };
    const provider = providerIn(home, machine, environment);
    const request = requestFor({ kind: 'local', ...limits }, snapshotPaths);
    made.push({ provider, request });
    const host = await provider.create(request, source, new AbortController().signal);
    const folder = join(home, 'hosts', request.name);
    return { host, provider, request, folder, work: join(folder, 'work') };
  };
  return { scratch, home, create };
}
