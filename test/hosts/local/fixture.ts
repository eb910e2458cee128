import { join } from 'node:path';
import type { HostProvider, HostRequest, Source } from '../../../activities/hosts/host';
import { inspectMachine, type WorkerMachine } from '../../../activities/hosts/local/machine';
import { createLocalProvider } from '../../../activities/hosts/local/provider';
import { temporaryFolder } from '../../support/folders';
import { NO_FILES, requestFor } from '../../support/hosts';

export function providerIn(
  home: string,
  machine: Partial<WorkerMachine> = {},
  environment = process.env,
): HostProvider {
  return createLocalProvider({ home, environment }, { ...inspectMachine(environment), ...machine });
}

interface HostOptions {
  limits?: { cpus?: number; memory_mb?: number };
  snapshotPaths?: string[];
  source?: Source;
  machine?: Partial<WorkerMachine>;
  environment?: NodeJS.ProcessEnv;
}

/** Makes local hosts, and destroys them after each test of the enclosing block. */
export function localHosts(defaults: HostOptions = {}) {
  const made: { provider: HostProvider; request: HostRequest }[] = [];
  afterEach(() => Promise.all(made.splice(0).map(({ provider, request }) => provider.destroy(request))));
  const scratch = temporaryFolder();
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
