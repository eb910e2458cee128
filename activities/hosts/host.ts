import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HostKind, ResolvedHost } from '../../shared/study/hosts/kinds';
import type { Command } from '../../shared/study/study';
import type { Resource } from '../../shared/study/trace';
import type { Store } from '../store/store';

/** Plain JSON, and all that is needed to create a host, find it again after a crash, or destroy it. */
export interface HostRequest<Kind extends HostKind = HostKind> {
  /** Valid for DNS, stable across retries, and never used for another host. */
  readonly name: string;
  /** The same for all hosts of one deployment, and valid for DNS. */
  readonly deployment: string;
  readonly studyId: string;
  /** For tags: after this, whoever finds the resource may take it for leaked. */
  readonly expiresAtMs: number;
  readonly spec: ResolvedHost<Kind>;
  /** The study's secrets, which a provider must keep out of the store. Absent in a ledger that 0.1.0 wrote. */
  readonly secretNames?: readonly string[];
  /** Variables that a job must not inherit from the worker or the machine. It has them only if its own `env` does. */
  readonly withheldNames?: readonly string[];
  /** What a snapshot covers beside the working directory. */
  readonly snapshotPaths: readonly string[];
  /** Every host of the deployment, this one included, grouped by what they ask for. */
  readonly fleet: readonly { readonly spec: ResolvedHost; readonly names: readonly string[] }[];
}

export type Environment = Readonly<Record<string, string | undefined>>;

/** What the worker lends to every kind of host. */
export interface HostContext {
  /** SONDE_HOME, absolute. */
  readonly home: string;
  readonly store: Store;
  /** The worker's environment, which also holds the secrets. */
  readonly environment: Environment;
}

/** How a creation that waits for others is cancelled, and how it says what it waits for. */
export interface Waiting {
  readonly signal: AbortSignal;
  readonly onWait?: (what?: string) => void;
}

/** One kind of host. It keeps nothing in memory that it could not find again from the request. */
export interface HostProvider<Kind extends HostKind = HostKind> {
  /**
   * Idempotent: it finds by name what an earlier try made. After an abort it returns only once it has stopped.
   * While it waits for others, it tells `onWait` what for, such as "a free machine of its pool", and then tells it nothing.
   * That time does not count as deployed, so booting and pulling an image are no such wait.
   */
  create(request: HostRequest<Kind>, source: Source, signal: AbortSignal, onWait?: Waiting['onWait']): Promise<Host>;
  /** The host that `create` made, perhaps in another process. Throws HostLost when it is gone. */
  open(request: HostRequest<Kind>): Promise<Host>;
  /** Ends its processes and removes its files. Idempotent, and right after a `create` that never finished. */
  destroy(request: HostRequest<Kind>): Promise<void>;
  /** Lets go of connections. Hosts stay as they are. */
  close(): Promise<void>;
}

export interface SourceFile {
  /** Relative, with forward slashes and no `..`. */
  readonly path: string;
  readonly isExecutable: boolean;
  readonly content: Uint8Array;
}

/** The study's own files. */
export interface Source {
  /** The study file's folder, when it is on this worker's machine. A local host then uses it in place. */
  readonly folder?: string;
  /** The folder no longer holds what `files` gives, so those take the place of their namesakes. */
  readonly isChanged?: boolean;
  files(): Promise<readonly SourceFile[]>;
}

/** A command, and every process that it starts. */
export interface Job {
  /** Letters, digits, `.`, `_` and `-`. Using an id again leaves the earlier processes as part of the job. */
  readonly id: string;
  readonly command: Command;
  /** The host adds SONDE_SOURCE, SONDE_HOST and SONDE_ADDRESS, and empty files SONDE_OUTPUT and SONDE_METRICS. */
  readonly env: Readonly<Record<string, string>>;
}

export interface RunOptions {
  /** On abort the job's processes are ended, and then `run` rejects. */
  readonly signal?: AbortSignal;
  readonly timeoutMs?: number;
  readonly onOutput?: (stream: 'stdout' | 'stderr', text: string) => void;
}

export interface JobResult {
  /** `timeout` when it passed `timeoutMs`, and all its processes were ended. */
  readonly ending: 'exited' | 'timeout' | 'out-of-memory';
  /** 128 + n when signal n ended it. */
  readonly exitStatus: number;
  /** Timed on the host, around the job's own process. */
  readonly wallSeconds: number;
  /** By the worker's `performance.now()`, from a host that learns of the end only some time later. */
  readonly endedAtMs?: number;
  /** What it wrote to SONDE_OUTPUT and to SONDE_METRICS. */
  readonly outputs: string;
  readonly metrics: string;
}

export interface ServiceState {
  /** True while its own process runs; also after that exited with 0, while anything that it started runs. */
  readonly isRunning: boolean;
  readonly exitStatus?: number;
  readonly isOutOfMemory?: boolean;
}

/** A total that only rises (CPU seconds, bytes), or a level (memory). */
export interface Counter {
  /** The name of the column that it becomes; for a total, that of its rate: `disk_read_mb_s`. */
  readonly name: string;
  readonly resource: Resource;
  readonly kind: 'total' | 'level';
  readonly value: number;
  readonly isMachineWide: boolean;
}

/** Where one replica runs. After any error but HostLost and HostRefused, the call is tried again. */
export interface Host {
  /** Where the deployment's other hosts reach it. */
  readonly address: string;

  /** Runs in the working directory until the job's own process exits. What that left running lives on. */
  run(job: Job, options?: RunOptions): Promise<JobResult>;
  /** Starts a job that outlives this call, the connection and the worker. */
  startService(job: Job): Promise<void>;
  serviceState(jobId: string): Promise<ServiceState>;
  /** The end of a service's stdout and stderr, and what it wrote to SONDE_OUTPUT. */
  serviceOutput(jobId: string): Promise<{ readonly log: string; readonly outputs: string }>;
  /** Ends every process of the job, orphans of a dead worker included, and returns once they are gone. */
  stop(jobId: string): Promise<void>;
  hasProcesses(jobId: string): Promise<boolean>;

  freePorts(count: number): Promise<number[]>;
  /** Whether the port accepts a connection, as seen from the host. */
  isListening(port: number): Promise<boolean>;
  /** Whether a GET from the host gets a 2xx or 3xx answer. */
  answersHttp(url: string): Promise<boolean>;

  /** True only once `snapshot` has finished. */
  hasSnapshot(id: string): Promise<boolean>;
  /** Pauses the host's processes meanwhile. It may discard earlier snapshots, since steps run in order. */
  snapshot(id: string): Promise<void>;
  /** Gives back contents, modes, links and deletions. Safe to repeat after a crash part-way. */
  restore(id: string): Promise<void>;
  /** A snapshot that outlasts later ones. It does nothing if the host has that layer already. */
  saveLayer(layer: number): Promise<void>;
  /**
   * Ends every process, and restores the layer. It forgets all jobs, snapshots and higher layers, and the ports that it
   * gave out, except `keptPorts`. Throws HostLost when there is no such layer.
   */
  rollBack(layer: number, keptPorts: readonly number[]): Promise<void>;

  /** A counter that cannot be had is left out. */
  readCounters(): Promise<Counter[]>;
}

/** The host is gone for good. The deployment starts again on new ones. */
export class HostLost extends Error {
  override readonly name: string = 'HostLost';
}

/** The host cannot exist at the size that the configuration gives it, or has died of that size. The sample is infeasible. */
export class HostInfeasible extends HostLost {
  override readonly name = 'HostInfeasible';
}

/** No retry can help: wrong credentials, an unknown image, a limit that cannot be enforced. The study stops. */
export class HostRefused extends Error {
  override readonly name = 'HostRefused';
}

/** The exit status of a job that SIGKILL ended. */
export const KILLED_STATUS = 128 + 9;

/** How much is read from the end of SONDE_OUTPUT and of SONDE_METRICS. */
export const NAMED_LINES_BYTES = 4 * 2 ** 20;

/** How much is read from the end of a service's log. */
export const LOG_TAIL_BYTES = 2 ** 16;

// The ports that hosts give out lie below the range that outgoing connections draw from, so that no connection takes
// one before its service does.
export const FIRST_PORT = 20_000;
export const END_PORT = 32_768;

/** Ids and names become file names, so they must not be able to lead anywhere else. */
export function checkedName(name: string): string {
  if (/^[\w.-]+$/.test(name) && !/^\.\.?$/.test(name)) return name;
  throw new Error(`"${name}" cannot name a host or a job: use only letters, digits, ".", "_" and "-".`);
}

/** The text of .sh files without their comment lines, which a script's `pkill -f` could match on a command line. */
export function readShellFiles(folder: string, ...names: string[]): string {
  return names.map((name) => readFileSync(join(folder, `${name}.sh`), 'latin1').replace(/^ *#.*\n/gm, '')).join('');
}
