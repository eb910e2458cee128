import { realpathSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import { InputError, messageOf } from '../../shared/errors';
import { type Lock, tryLock, type Waiter, whileLocked } from '../home/file-lock';
import { isHomeGone, machineId } from '../home/identity';
import type { Settings } from '../home/settings';
import { findTemporal } from './binary';
import { Guard, refusesStrangers } from './guard';
import { anyFreePort, isFree, LOOPBACK, type Ports } from './ports';
import { ServerProcess, type ServerRecord } from './process';

const WATCH_INTERVAL_MS = 500;
const RESTART_TRIES = 5;
/** Temporal's convention: the Web UI is this far above the service. */
const UI_PORT_OFFSET = 1000;

export interface PortRequest {
  /** Taken when a server must be started and the port is free. */
  readonly preferred?: number;
  /** These two are required: it is an error if the server cannot have them. */
  readonly grpc?: number;
  readonly http?: number;
}

/**
 * One command's use of the server of a SONDE_HOME. Every user keeps it alive, and the last one to leave stops it.
 * One user holds the guards' ports, and another takes them over when that one leaves.
 */
export class EmbeddedServer {
  private readonly process: ServerProcess;
  /** Held while the server is started or stopped. */
  private readonly changeLock: string;
  /** Shared by all users. */
  private readonly usersLock: string;
  private sharedLock?: Lock;
  /** The server in use. It is kept here too, so that it can be stopped after its folder is deleted. */
  private record?: ServerRecord;
  private guards: Guard[] = [];

  constructor(
    private readonly settings: Settings,
    private readonly waiter: Waiter,
  ) {
    // From here on, the deletion of the home is noticed.
    machineId(settings.home);
    const home = realpathSync(settings.home);
    this.process = new ServerProcess(path.join(home, 'temporal'));
    this.changeLock = path.join(home, 'locks', 'server');
    this.usersLock = path.join(home, 'locks', 'server-users');
  }

  isRunning(): boolean {
    return this.process.running() !== undefined;
  }

  join(request: PortRequest = {}): Promise<Ports> {
    const { home } = this.settings;
    return whileLocked(this.changeLock, this.waiter, async () => {
      const running = this.process.running();
      if (running && !this.hasUsers() && !(await isWorthKeeping(running, request))) await this.process.stop();
      const { ports, inner } = await this.ensureRunning(() => choosePorts(request));
      if (!suits(ports, request)) {
        throw new InputError(
          `The server of ${home} is in use on port ${ports.grpc}, with ${ports.http ? `its HTTP API on ${ports.http}` : 'no HTTP API'}. Stop the other sonde commands first, or set another SONDE_HOME.`,
        );
      }
      if (!inner) {
        this.waiter.tell(
          `An older Sonde started the server of ${home}, and web pages can start workflows on it. Stop every sonde command that uses it, and start them again.`,
        );
      }
      this.sharedLock = tryLock(this.usersLock, 'shared');
      this.guards = (['ui', 'http'] as const).flatMap((name) =>
        ports[name] ? new Guard(ports[name], () => this.record?.inner?.[name]) : [],
      );
      await this.openGuards();
      return ports;
    });
  }

  /**
   * Brings back a server that dies, on the same ports, where clients and workers are still calling.
   * Returns once this command has left, and throws when the server will not come back.
   */
  async keepAlive(): Promise<void> {
    for (;;) {
      await sleep(WATCH_INTERVAL_MS, undefined, { ref: false });
      if (!this.isWanted()) return;
      await this.openGuards();
      if (this.record && this.process.isAlive(this.record)) continue;
      const retrying = { retries: RESTART_TRIES - 1, factor: 1, minTimeout: WATCH_INTERVAL_MS, unref: true };
      await pRetry(() => this.restart(), retrying).catch((error: unknown) => {
        throw new Error(
          `The Temporal server stopped, and ${RESTART_TRIES} tries did not bring it back. Mend what follows, and run the command again.\n${messageOf(error)}`,
        );
      });
    }
  }

  async leave(): Promise<void> {
    this.sharedLock?.release();
    this.sharedLock = undefined;
    for (const guard of this.guards) guard.close();
    if (!this.record) return;
    // The locks went with the home, and every other user is leaving too.
    if (isHomeGone(this.settings.home)) return this.process.stop(this.record);
    await whileLocked(this.changeLock, { tell: this.waiter.tell }, async () => {
      if (!this.hasUsers()) await this.process.stop(this.process.running() ?? this.record);
    });
  }

  private isWanted(): boolean {
    return this.sharedLock !== undefined && !isHomeGone(this.settings.home);
  }

  private hasUsers(): boolean {
    const sole = tryLock(this.usersLock);
    sole?.release();
    return sole === undefined;
  }

  private async openGuards(): Promise<void> {
    if (this.record?.inner) await Promise.all(this.guards.map((guard) => guard.open()));
  }

  private async restart(): Promise<void> {
    // Taking the lock would make a deleted home again.
    if (!this.isWanted()) return;
    await whileLocked(this.changeLock, this.waiter, async () => {
      if (!this.isWanted()) return;
      if (!this.isRunning()) this.waiter.tell('The Temporal server stopped. Starting it again.');
      const { ports } = this.record as ServerRecord;
      await this.ensureRunning(async () => ports);
    });
  }

  private async ensureRunning(portsForNew: () => Promise<Ports>): Promise<ServerRecord> {
    const { settings, waiter, process } = this;
    const running = process.running();
    const isFirstStart = !running && !process.state.hasDatabase;
    if (isFirstStart) process.state.removeDatabase();
    const record =
      running ??
      (await process.start(
        await findTemporal(settings, waiter, process.state),
        await portsForNew(),
        settings.environment,
      ));
    this.record = record;
    try {
      // Loaded only now, while the server is starting.
      const { prepareNamespace } = require('./namespace') as typeof import('./namespace');
      await process.untilListening(record, waiter.signal);
      const serverVersion = await prepareNamespace(`${LOOPBACK}:${record.ports.grpc}`);
      if (record.inner && !(await refusesStrangers(record.inner.http))) {
        const problem = `Temporal server ${serverVersion} is too old to keep web pages from starting workflows. Upgrade the Temporal CLI, or take it off PATH and out of SONDE_TEMPORAL_BIN so that Sonde installs its own.`;
        if (isFirstStart) throw new InputError(problem);
        waiter.tell(`${problem} ${process.state.howToStartAfresh}`);
      }
      process.state.noteVersion(serverVersion);
      return record;
    } catch (error) {
      if (!running) await process.stop(record);
      // A first start that was cut short may have made only some of the tables.
      if (isFirstStart) process.state.removeDatabase();
      throw error;
    }
  }
}

function suits(ports: Ports, { grpc = ports.grpc, http = ports.http }: PortRequest): boolean {
  return ports.grpc === grpc && ports.http === http;
}

/** A server with no users had no guards either, so another program may have taken their ports. */
async function isWorthKeeping({ ports, inner }: ServerRecord, request: PortRequest): Promise<boolean> {
  if (!inner || !suits(ports, { ...request, grpc: request.grpc ?? request.preferred })) return false;
  return (await isFree(ports.ui)) && (!ports.http || isFree(ports.http));
}

async function choosePorts({ preferred, grpc: required, http }: PortRequest): Promise<Ports> {
  for (const port of [required, http]) {
    if (port !== undefined && !(await isFree(port))) throw new InputError(`Port ${port} is in use. Choose another.`);
  }
  const grpc = required ?? (preferred && (await isFree(preferred)) ? preferred : await anyFreePort([http]));
  const conventional = grpc + UI_PORT_OFFSET;
  const isUsable = conventional !== http && conventional <= 65535 && (await isFree(conventional));
  return { grpc, http, ui: isUsable ? conventional : await anyFreePort([grpc, http]) };
}
