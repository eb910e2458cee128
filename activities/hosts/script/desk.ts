import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { unmaskedEnd } from '../../../shared/deployment/secrets';
import { checkedName } from '../conventions';
import { HostLost, HostRefused } from '../errors';
import type { Host, HostProvider, HostRequest, Source } from '../host';

const TRANSIENT_STATUS = 75;
const CREATE_ATTEMPTS = 3;
const PAUSE_MS = 1000;
const TIMEOUT_MS = 3_600_000;
const QUOTED_CHARACTERS = 2000;

export type Variables = Readonly<Record<string, string>>;

/**
 * Where one host's scripts run on the worker. They run as jobs of a local host, which finds what a dead worker left.
 * Their files are kept apart from that, since they must outlast a restart of the machine.
 */
export class Desk {
  readonly stateFolder: string;
  /** What all three scripts see. */
  readonly variables: Variables;
  private readonly folder: string;
  private readonly sourceFolder: string;
  private readonly localRequest: HostRequest<'local'>;

  constructor(
    private readonly request: HostRequest<'script'>,
    private readonly local: HostProvider<'local'>,
    home: string,
  ) {
    this.folder = join(home, 'script-hosts', checkedName(request.name));
    this.stateFolder = join(this.folder, 'state');
    this.sourceFolder = join(this.folder, 'source');
    this.localRequest = { ...request, spec: { kind: 'local' }, snapshotPaths: [] };
    this.variables = {
      ...request.spec.env,
      SONDE_HOST: request.name,
      SONDE_DEPLOYMENT: request.deployment,
      SONDE_STUDY: request.studyId,
      SONDE_EXPIRES: new Date(request.expiresAtMs).toISOString(),
      SONDE_SOURCE: this.sourceFolder,
      SONDE_STATE: this.stateFolder,
    };
  }

  /** A copy of the files, so that the host can still be destroyed after the study's folder has changed. */
  async furnish(source: Source): Promise<void> {
    for (const folder of [this.stateFolder, this.sourceFolder]) await mkdir(folder, { recursive: true, mode: 0o700 });
    for (const { path, content, isExecutable } of await source.files()) {
      const file = join(this.sourceFolder, path);
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, content, { mode: isExecutable ? 0o755 : 0o644 });
    }
  }

  /** Returns what the script wrote to SONDE_OUTPUT. */
  async create(signal: AbortSignal): Promise<string> {
    for (let attempt = 1; ; attempt++) {
      const { outputs, failure, isTransient } = await this.run('create', {}, signal);
      if (failure === undefined) return outputs;
      if (isTransient) throw new Error(failure);
      if (attempt === CREATE_ATTEMPTS) throw new HostRefused(failure);
      await sleep(PAUSE_MS, undefined, { signal });
    }
  }

  async destroy(outputs: Variables): Promise<void> {
    const { failure } = await this.run('destroy', outputs, new AbortController().signal);
    if (failure !== undefined) throw new Error(failure);
  }

  async remove(): Promise<void> {
    await this.local.destroy(this.localRequest);
    await rm(this.folder, { recursive: true, force: true });
  }

  private async run(
    id: 'create' | 'destroy',
    outputs: Variables,
    signal: AbortSignal,
  ): Promise<{ outputs: string; failure?: string; isTransient?: boolean }> {
    const host = await this.localHost(signal);
    // An earlier run may still be going, and must not overlap this one.
    await host.stop('destroy');
    await host.stop('create');
    let stderr = '';
    const onOutput = (stream: string, text: string): void => {
      if (stream === 'stderr') stderr = (stderr + text).slice(-QUOTED_CHARACTERS);
    };
    const job = { id, command: `cd "$SONDE_STATE"; ${this.request.spec[id]}`, env: { ...outputs, ...this.variables } };
    const result = await host.run(job, { signal, onOutput, timeoutMs: TIMEOUT_MS });
    if (result.ending === 'exited' && result.exitStatus === 0) return result;
    const fate = result.ending === 'timeout' ? 'took more than an hour' : `exited with status ${result.exitStatus}`;
    const failure = `The host's ${id} script ${fate}. ${unmaskedEnd(stderr, QUOTED_CHARACTERS)}`.trim();
    return { outputs: '', failure, isTransient: result.exitStatus === TRANSIENT_STATUS };
  }

  private async localHost(signal: AbortSignal): Promise<Host> {
    const source = { folder: this.sourceFolder, files: async (): Promise<[]> => [] };
    try {
      return await this.local.create(this.localRequest, source, signal);
    } catch (error) {
      if (!(error instanceof HostLost)) throw error;
      await this.local.destroy(this.localRequest);
      return await this.local.create(this.localRequest, source, signal);
    }
  }
}
