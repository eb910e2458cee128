import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { errorCode, tolerating } from '../../files/disk';
import { type Job, readShellFiles } from '../host';
import { HOLDS_NUL, ROTATE_LOG, TextUntil } from '../job-rules';
import { type HostFolder, makeFolder, READABLE } from './folder';
import { applyLimits } from './limits';
import type { WorkerMachine } from './machine';
import { recordMembers } from './membership';
import { LOOPBACK } from './network';
import type { ProcessInfo } from './processes/process-table';
import { sourceFolderOf } from './source';

/** Any user that a script becomes may append. Nobody else can find the file, whose name is random. */
const APPENDABLE = 0o622;
const SUPERVISOR = ROTATE_LOG + readShellFiles(__dirname, 'supervisor');

export interface WaitingJob {
  readonly supervisor: Supervisor;
  /** The job's own process, which waits for `supervisor.letStart()`. */
  readonly own: ProcessInfo;
}

/** Brings a job to the point of starting: recorded, under the host's limits, with its files and variables. */
export class Launcher {
  constructor(
    private readonly host: HostFolder,
    private readonly machine: WorkerMachine,
  ) {}

  /** The start of the names of one launch's files. */
  newFilePrefix(job: Job): string {
    return join(this.host.addJob(job.id).path, randomUUID());
  }

  /** `argument` is the mode's own, which supervisor.sh describes. */
  async launch(job: Job, prefix: string, mode: SupervisorMode, argument: string): Promise<WaitingJob> {
    const { shell, table } = this.machine;
    const folder = this.host.job(job.id);
    const env = this.environmentOf(job, prefix);
    this.prepareFiles(env);
    const command = typeof job.command === 'string' ? [...shell.forScripts, job.command, 'script'] : job.command;
    const { variable } = folder.marker;
    const file = table.cannotSeeOpenFiles ? '' : folder.marker.file;
    const commandLine = [...shell.forSupervisor, SUPERVISOR, 'sonde', mode, variable, file, argument, ...command];
    const supervisor = await Supervisor.start(commandLine, mode, { cwd: this.host.work, env });
    try {
      const [own] = table.some((await supervisor.expect('pid')) ?? []);
      if (!own) throw new Error(`The shell for "${job.id}" ended before it could start the command.`);
      recordMembers(folder, [own]);
      await applyLimits(own.pid, folder, this.host.record.limits);
      return { supervisor, own };
    } catch (error) {
      supervisor.release();
      throw error;
    }
  }

  environmentOf(job: Job, prefix: string): Record<string, string> {
    return {
      ...this.machine.environment,
      ...job.env,
      PWD: this.host.work,
      SONDE_SOURCE: sourceFolderOf(this.host),
      SONDE_HOST: basename(this.host.path),
      SONDE_ADDRESS: LOOPBACK,
      SONDE_OUTPUT: `${prefix}.outputs`,
      SONDE_METRICS: `${prefix}.metrics`,
    };
  }

  private prepareFiles(env: Job['env']): void {
    for (const file of [env.SONDE_OUTPUT, env.SONDE_METRICS]) {
      writeFileSync(file, '');
      chmodSync(file, APPENDABLE);
    }
    // A script may have removed it, and teardown must still run.
    if (!existsSync(this.host.work)) makeFolder(this.host.work, READABLE);
  }
}

/** Why the system would not start a command at all, when that is the command's fault and no retry can help. */
export function whyNotStartable(error: unknown): string | undefined {
  const reasons: Readonly<Record<string, string>> = {
    E2BIG: 'the command or one of its variables is too long for this system. Pass large values in a file',
    ERR_INVALID_ARG_VALUE: HOLDS_NUL,
  };
  const reason = reasons[errorCode(error) ?? ''];
  return reason && `sonde: ${reason}.\n`;
}

/** A run's output comes to the worker, and a service's goes to its log. */
type SupervisorMode = 'run' | 'serve';

/** The worker's end of the conversation with supervisor.sh. */
export class Supervisor {
  private readonly control: Socket;
  private readonly lines: AsyncIterator<string, undefined>;
  private next?: Promise<string[]>;

  private constructor(readonly child: ChildProcess) {
    this.control = child.stdio[3] as Socket;
    this.lines = createInterface(this.control)[Symbol.asyncIterator]();
    // A supervisor that was killed shows as the end of its lines.
    this.control.on('error', () => {});
  }

  /** It runs in a session of its own, where neither the terminal's Ctrl-C nor the worker's death reaches it. */
  static async start(
    [program, ...values]: readonly string[],
    mode: SupervisorMode,
    options: SpawnOptions,
  ): Promise<Supervisor> {
    const output = mode === 'run' ? 'pipe' : 'ignore';
    const child = spawn(program, values, { ...options, detached: true, stdio: ['ignore', output, output, 'pipe'] });
    await once(child, 'spawn');
    child.unref();
    return new Supervisor(child);
  }

  /** The numbers on the next line of this kind, or undefined when the supervisor has gone or is past that. */
  async expect(kind: 'pid' | 'started' | 'exited'): Promise<number[] | undefined> {
    this.next ??= this.lines.next().then(
      ({ value = '' }) => value.trim().split(' '),
      () => [],
    );
    const [word, ...numbers] = await this.next;
    if (word !== kind) return undefined;
    this.next = undefined;
    // Bash writes times with the locale's decimal mark.
    return numbers.map((text) => Number(text.replace(/\D/, '.')));
  }

  letStart(): void {
    this.control.write('\n');
  }

  /** Continues a process group that a script has stopped. The group's id is ours until Node collects its leader. */
  wake(): void {
    const { pid, exitCode, signalCode } = this.child;
    if (pid && exitCode === null && signalCode === null)
      tolerating(['ESRCH', 'EPERM'], () => process.kill(-pid, 'SIGCONT'));
  }

  /** Hangs up. A job that has started goes on, and one that is still waiting never starts. */
  release(): void {
    for (const stream of this.child.stdio) stream?.destroy();
  }
}

/** Passes on a stream's text up to `ending`, and resolves there, or when the stream closes without it. */
export function readUntil(stream: Readable, ending: string, onText: (text: string) => void): Promise<void> {
  return new Promise((resolve) => {
    const text = new TextUntil(ending, onText);
    const finish = (): void => {
      stream.off('data', take).off('close', finish);
      text.close();
      resolve();
    };
    const take = (chunk: string): void => {
      text.add(chunk);
      if (text.hasEnded) finish();
    };
    stream.setEncoding('utf8').on('data', take).on('close', finish).on('error', finish);
  });
}
