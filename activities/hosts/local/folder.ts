import { chmodSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, readRecord } from '../../files/disk';
import { checkedName } from '../host';
import type { HostLimits } from './limits';
import { Cgroup } from './processes/cgroup';
import type { Marker } from './processes/process-table';

/** A script that drops to another user can pass through Sonde's own folders, but not list them. */
export const PASSABLE = 0o711;
export const READABLE = 0o755;

const JOB_PREFIX = 'job-';

/** All that is known of a host. It is written before anything that it names is made. */
export interface LocalHostRecord {
  /** Random, so that no other host's processes or cgroups can be taken for this one's. */
  readonly token: string;
  readonly bootId: string;
  /** No process of the host started earlier than this. */
  readonly notBefore: number;
  readonly sourceFolder?: string;
  readonly outsideRoots: readonly string[];
  readonly limits: HostLimits;
}

export interface JobFolder {
  readonly path: string;
  /** The marker's file also lists the processes known to be the job's. */
  readonly marker: Marker;
  readonly cgroup?: Cgroup;
}

/** The folder gets this mode whatever the umask is. */
export function makeFolder(path: string, mode: number): void {
  if (mkdirSync(path, { recursive: true, mode })) chmodSync(path, mode);
}

export function recordFileIn(hostPath: string): string {
  return join(hostPath, 'host.json');
}

/** Where one local host keeps everything: SONDE_HOME/hosts/NAME. */
export class HostFolder {
  readonly work: string;
  readonly source: string;
  readonly snapshots: string;
  readonly ports: string;
  readonly pauseFile: string;
  /** Lists the processes that lived when a snapshot was taken. */
  readonly pausedAtSnapshotFile: string;
  /** Exists from the end of `create` to the start of `destroy`. */
  readonly readyFile: string;
  /** Holds a cgroup for each job, where this machine lets us make them. */
  readonly cgroup?: Cgroup;
  /** The ids are kept in memory too, so that the jobs' processes can be found after their folders are deleted. */
  private readonly jobIds = new Set<string>();

  constructor(
    readonly path: string,
    readonly record: LocalHostRecord,
  ) {
    this.work = join(path, 'work');
    this.source = join(path, 'source');
    this.snapshots = join(path, 'snapshots');
    this.ports = join(path, 'ports');
    this.pauseFile = join(path, 'paused.json');
    this.pausedAtSnapshotFile = join(path, 'witnesses.json');
    this.readyFile = join(path, 'ready');
    if (record.limits.cgroup) this.cgroup = new Cgroup(record.limits.cgroup);
  }

  static at(path: string): HostFolder | undefined {
    const record = readRecord<LocalHostRecord>(recordFileIn(path));
    return record && new HostFolder(path, record);
  }

  static allIn(hostsFolder: string): HostFolder[] {
    return namesIn(hostsFolder).flatMap((name) => HostFolder.at(join(hostsFolder, name)) ?? []);
  }

  get isReady(): boolean {
    return existsSync(this.readyFile);
  }

  job(id: string): JobFolder {
    const name = JOB_PREFIX + checkedName(id);
    const path = join(this.path, name);
    // The token is in the variable's name, so that a job which itself runs Sonde keeps its marker.
    const marker = { variable: `SONDE_JOB_${this.record.token}=${id}`, file: join(path, 'processes') };
    return { path, marker, cgroup: this.cgroup?.child(name) };
  }

  /** Makes the folder of a job that is about to start. */
  addJob(id: string): JobFolder {
    const job = this.job(id);
    makeFolder(job.path, PASSABLE);
    this.jobIds.add(id);
    return job;
  }

  /** Every job that has been started. */
  jobs(): JobFolder[] {
    const names = namesIn(this.path).filter((name) => name.startsWith(JOB_PREFIX));
    for (const name of names) this.jobIds.add(name.slice(JOB_PREFIX.length));
    return [...this.jobIds].map((id) => this.job(id));
  }
}
