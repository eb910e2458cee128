import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { errorCode } from '../../files/disk';
import type { Job } from '../host';
import { confine } from './enforcement';
import { type HostFolder, makeFolder, READABLE } from './folder';
import type { Machine } from './machine';
import { LOOPBACK } from './network';
import { enrol } from './processes/membership';
import type { ProcessInfo } from './processes/process-table';
import { sourceFolderOf } from './source';
import { Supervisor } from './supervisor';

/** Any user that a script becomes may append. Nobody else can find the file, whose name is random. */
const APPENDABLE = 0o622;

export interface LaunchPlan {
  readonly job: Job;
  /** The start of the names of this launch's files, from `newFilePrefix`. */
  readonly prefix: string;
  readonly script: string;
  readonly scriptArgument: string;
  readonly output: 'pipe' | 'ignore';
}

export interface Launch {
  readonly supervisor: Supervisor;
  /** The job's own process, which waits for `supervisor.letStart()`. */
  readonly own: ProcessInfo;
}

/** Brings a job to the point of starting: recorded, under the host's limits, with its files and variables. */
export class Launcher {
  constructor(
    private readonly host: HostFolder,
    private readonly machine: Machine,
  ) {}

  newFilePrefix(job: Job): string {
    return join(this.host.addJob(job.id).path, randomUUID());
  }

  async launch(plan: LaunchPlan): Promise<Launch> {
    const folder = this.host.job(plan.job.id);
    const supervisor = await this.startSupervisor(plan);
    try {
      const [own] = this.machine.table.some((await supervisor.expect('pid')) ?? []);
      if (!own) throw new Error(`The shell for "${plan.job.id}" ended before it could start the command.`);
      enrol(folder, [own]);
      await confine(own.pid, folder, this.host.record.limits);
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

  private startSupervisor({ job, prefix, script, scriptArgument, output }: LaunchPlan): Promise<Supervisor> {
    const { shell } = this.machine;
    const { marker } = this.host.job(job.id);
    const env = this.environmentOf(job, prefix);
    for (const file of [env.SONDE_OUTPUT, env.SONDE_METRICS]) {
      writeFileSync(file, '');
      chmodSync(file, APPENDABLE);
    }
    // A script may have removed it, and teardown must still run.
    if (!existsSync(this.host.work)) makeFolder(this.host.work, READABLE);
    const command = typeof job.command === 'string' ? [...shell.forScripts, job.command, 'script'] : job.command;
    const commandLine = [...shell.forSupervisor, script, 'sonde', marker.variable, marker.file, scriptArgument];
    return Supervisor.start({ commandLine: [...commandLine, ...command], folder: this.host.work, env, output });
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
