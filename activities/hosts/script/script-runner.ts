import { spawn } from 'node:child_process';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pRetry from 'p-retry';
import { unmaskedEnd } from '../../../shared/deployment/secrets';
import {
  checkedName,
  type Environment,
  type Host,
  HostLost,
  type HostProvider,
  HostRefused,
  type HostRequest,
  type Source,
} from '../host';
import { findShell, scriptEnvironment } from '../local/machine';
import { type Channel, tailOf } from '../remote/session';

const TRANSIENT_STATUS = 75;
const CREATE_RETRIES = { retries: 2, minTimeout: 1000, factor: 1 };
const TIMEOUT_MS = 3_600_000;
const QUOTED_CHARACTERS = 2000;
const GRACE_MS = 2000;

export type ScriptVariables = Readonly<Record<string, string>>;

/** The `create` script failed, and did not say that the reason will pass. */
class CreateFailed extends HostRefused {}

/**
 * Runs one host's scripts on the worker. They run as jobs of a local host, which finds what a dead worker left.
 * Their files are kept apart from that, since they must outlast a restart of the machine.
 */
export class ScriptRunner {
  readonly stateFolder: string;
  /** What all three scripts see. */
  readonly variables: ScriptVariables;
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

  /** The scripts use a copy, so that the host can still be destroyed after the study's folder has changed. */
  async copyFiles(source: Source): Promise<void> {
    for (const folder of [this.stateFolder, this.sourceFolder]) await mkdir(folder, { recursive: true, mode: 0o700 });
    for (const { path, content, isExecutable } of await source.files()) {
      const file = join(this.sourceFolder, path);
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, content, { mode: isExecutable ? 0o755 : 0o644 });
    }
  }

  /** Returns what the script wrote to SONDE_OUTPUT. */
  create(signal: AbortSignal): Promise<string> {
    return pRetry(() => this.run('create', {}, signal), {
      ...CREATE_RETRIES,
      shouldRetry: ({ error }) => error instanceof CreateFailed,
      signal,
    });
  }

  async destroy(outputs: ScriptVariables): Promise<void> {
    await this.run('destroy', outputs, new AbortController().signal);
  }

  async remove(): Promise<void> {
    await this.local.destroy(this.localRequest);
    await rm(this.folder, { recursive: true, force: true });
  }

  private async run(id: 'create' | 'destroy', outputs: ScriptVariables, signal: AbortSignal): Promise<string> {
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
    if (result.ending === 'exited' && result.exitStatus === 0) return result.outputs;
    const fate = result.ending === 'timeout' ? 'took more than an hour' : `exited with status ${result.exitStatus}`;
    const failure = `The host's ${id} script ${fate}. ${unmaskedEnd(stderr, QUOTED_CHARACTERS)}`.trim();
    throw id === 'create' && result.exitStatus !== TRANSIENT_STATUS ? new CreateFailed(failure) : new Error(failure);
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

/** Runs the user's `exec` script on the worker. Whatever it leads to is taken for a shell on the host. */
export function openShell(
  script: string,
  cwd: string,
  variables: Readonly<Record<string, string>>,
  environment: Environment,
): Channel {
  const [program, ...flags] = findShell(environment).forScripts;
  const env = { ...scriptEnvironment(environment), ...variables };
  // In a group of its own, Ctrl-C cannot end it before the teardown that needs it.
  const child = spawn(program, [...flags, script], { cwd, env, detached: true });
  const stderr = tailOf(child.stderr);
  const ended = new Promise<string>((resolve) => {
    child.once('error', (error) => resolve(`exec did not start: ${error.message}`));
    child.once('close', (status, signal) =>
      resolve(`exec ended with ${signal ?? `status ${status}`}. ${stderr()}`.trim()),
    );
  });
  const killIfStuck = (): void => {
    // Until Node has seen it exit, its id cannot have gone to another process.
    if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
  };
  const close = (): void => {
    child.stdin.destroy();
    setTimeout(killIfStuck, GRACE_MS).unref();
  };
  return { input: child.stdin, output: child.stdout, ended, close };
}
