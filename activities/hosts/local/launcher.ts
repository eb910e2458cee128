import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { errorCode } from '../../files/disk';
import { type Job, readShellFiles } from '../host';
import { type HostFolder, makeFolder, READABLE } from './folder';
import { applyLimits } from './limits';
import type { WorkerMachine } from './machine';
import { recordMembers } from './membership';
import { LOOPBACK } from './network';
import type { ProcessInfo } from './processes/process-table';
import { sourceFolderOf } from './source';
import { Supervisor, type SupervisorMode } from './supervisor';

/** Any user that a script becomes may append. Nobody else can find the file, whose name is random. */
const APPENDABLE = 0o622;
const SUPERVISOR = readShellFiles(__dirname, 'supervisor');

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
    const { shell } = this.machine;
    const folder = this.host.job(job.id);
    const env = this.environmentOf(job, prefix);
    this.prepareFiles(env);
    const command = typeof job.command === 'string' ? [...shell.forScripts, job.command, 'script'] : job.command;
    const { variable, file } = folder.marker;
    const commandLine = [...shell.forSupervisor, SUPERVISOR, 'sonde', mode, variable, file, argument, ...command];
    const supervisor = await Supervisor.start(commandLine, mode, { cwd: this.host.work, env });
    try {
      const [own] = this.machine.table.some((await supervisor.expect('pid')) ?? []);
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
    ERR_INVALID_ARG_VALUE: 'the command or one of its variables holds a NUL character',
  };
  const reason = reasons[errorCode(error) ?? ''];
  return reason && `sonde: ${reason}.\n`;
}

/** As a shell reports a command that it found but could not execute. */
export const NOT_STARTABLE_STATUS = 126;
