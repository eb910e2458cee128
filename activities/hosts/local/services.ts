import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readRecord, textIfPresent, writeRecord } from '../../files/disk';
import { type Host, type Job, KILLED_STATUS, LOG_TAIL_BYTES, type ServiceState } from '../host';
import { NOT_STARTABLE_STATUS } from '../job-rules';
import { pollLocally } from '../poll';
import type { HostFolder } from './folder';
import { endOf, lineEndHint, namedLinesIn } from './job-output';
import { outOfMemoryKills } from './limits';
import type { Membership } from './membership';
import type { ProcessId } from './processes/process-table';
import { type Launcher, whyNotStartable } from './supervisor';

const RECORD_NAME = 'service.json';
/** How long a supervisor may take to write its last files after its service has ended. */
const SUPERVISOR_LAG_MS = 2000;

/** A job's latest start as a service. */
interface ServiceRecord {
  /** The start of the names of its files. */
  readonly prefix: string;
  /** Its own process, unless it could not be started. */
  readonly own?: ProcessId;
  readonly command: Job['command'];
  readonly outOfMemoryKillsBefore: number;
}

/** Jobs that outlive the worker. All that is known of them is in files that their supervisors write. */
export class Services {
  constructor(
    private readonly host: HostFolder,
    private readonly launcher: Launcher,
    private readonly membership: Membership,
  ) {}

  async start(job: Job): Promise<void> {
    const prefix = this.launcher.newFilePrefix(job);
    const outOfMemoryKillsBefore = outOfMemoryKills(this.host.record.limits);
    const save = (own?: ProcessId): void =>
      writeRecord(this.recordFile(job.id), { prefix, own, command: job.command, outOfMemoryKillsBefore });
    try {
      const { supervisor, own } = await this.launcher.launch(job, prefix, 'serve', prefix);
      try {
        save(own);
        supervisor.letStart();
        await supervisor.expect('started');
      } finally {
        supervisor.release();
      }
    } catch (error) {
      const log = whyNotStartable(error);
      if (!log) throw error;
      const files = { log, status: `${NOT_STARTABLE_STATUS}\n`, closed: '' };
      for (const [suffix, text] of Object.entries(files)) writeFileSync(`${prefix}.${suffix}`, text);
      save();
    }
  }

  async state(jobId: string): Promise<ServiceState> {
    const record = readRecord<ServiceRecord>(this.recordFile(jobId));
    if (!record) return { isRunning: false };
    const state = await this.processState(jobId, record);
    const isOutOfMemory = outOfMemoryKills(this.host.record.limits) > record.outOfMemoryKillsBefore;
    return { ...state, ...(isOutOfMemory && { isOutOfMemory }) };
  }

  async output(jobId: string): ReturnType<Host['serviceOutput']> {
    const record = readRecord<ServiceRecord>(this.recordFile(jobId));
    if (!record) return { log: '', outputs: '' };
    const { prefix, command } = record;
    if (!isLogClosed(record) && !this.hasProcesses(jobId))
      await pollLocally(() => isLogClosed(record), SUPERVISOR_LAG_MS);
    const newer = endOf(`${prefix}.log`, LOG_TAIL_BYTES);
    const log = Buffer.concat([endOf(`${prefix}.log.old`, LOG_TAIL_BYTES - newer.length), newer]).toString();
    const env = this.launcher.environmentOf({ id: jobId, command, env: {} }, prefix);
    const hint = statusOf(record) ? lineEndHint({ command, stderr: log, env }) : '';
    return { log: log + hint, outputs: namedLinesIn(env.SONDE_OUTPUT) };
  }

  /** Once the processes have ended: waits until no supervisor has anything left to write in the host's folder. */
  async allClosed(): Promise<void> {
    const records = this.host.jobs().flatMap(({ path }) => readRecord<ServiceRecord>(join(path, RECORD_NAME)) ?? []);
    await pollLocally(() => records.every(isLogClosed), SUPERVISOR_LAG_MS);
  }

  /** It searches a second time, since one search can miss a daemon that is just forking. */
  hasProcesses(jobId: string): boolean {
    const jobs = [this.host.job(jobId)];
    return this.membership.of(jobs).length > 0 || this.membership.search(jobs).length > 0;
  }

  private async processState(jobId: string, record: ServiceRecord): Promise<ServiceState> {
    const { membership } = this;
    const survivors = await membership.withoutBlocking(() => membership.survivorsOf(record.own ? [record.own] : []));
    if (survivors.length > 0) return { isRunning: true };
    await pollLocally(() => statusOf(record) !== undefined || isLogClosed(record), SUPERVISOR_LAG_MS);
    const exitStatus = statusOf(record) ?? KILLED_STATUS;
    // One listing can miss a daemon that is just forking, so its absence is checked again.
    const hasChildren = async (): Promise<boolean> =>
      (await membership.withoutBlocking(() => this.hasProcesses(jobId))) || this.hasProcesses(jobId);
    return exitStatus === 0 && (await hasChildren()) ? { isRunning: true } : { isRunning: false, exitStatus };
  }

  private recordFile(jobId: string): string {
    return join(this.host.job(jobId).path, RECORD_NAME);
  }
}

function statusOf({ prefix }: ServiceRecord): number | undefined {
  const text = textIfPresent(`${prefix}.status`);
  return text?.endsWith('\n') ? Number(text) : undefined;
}

function isLogClosed({ prefix }: ServiceRecord): boolean {
  return existsSync(`${prefix}.closed`);
}
