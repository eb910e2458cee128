import { mkdirSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { InputError, messageOf } from '../../shared/contracts/input-error';
import { type Lock, tryLock, whileLocked } from '../file-lock';
import type { Settings } from '../settings';
import { findTemporal } from './binary';
import { freePort, LOOPBACK } from './ports';
import { type Ports, ServerProcess, type ServerRecord } from './process';

const WATCH_INTERVAL_MS = 500;
/** Temporal's convention: the Web UI is this far above the service. */
const UI_PORT_OFFSET = 1000;

export interface PortWishes {
  /** Taken when a server must be started and the port is free. */
  readonly preferred?: number;
  /** Anything else is an error. */
  readonly grpc?: number;
  readonly http?: number;
}

/** One command's use of the server of a SONDE_HOME. Every user keeps it alive, and the last one to leave stops it. */
export class EmbeddedServer {
  private readonly process: ServerProcess;
  /** Held while the server is started or stopped. */
  private readonly changeLock: string;
  /** Shared by all users. */
  private readonly usersLock: string;
  private membership?: Lock;
  private watcher?: NodeJS.Timeout;

  constructor(
    private readonly settings: Settings,
    private readonly tell: (news: string) => void,
  ) {
    mkdirSync(settings.home, { recursive: true });
    const home = realpathSync(settings.home);
    this.process = new ServerProcess(path.join(home, 'temporal'));
    this.changeLock = path.join(home, 'locks', 'server');
    this.usersLock = path.join(home, 'locks', 'server-users');
  }

  isRunning(): boolean {
    return this.process.running() !== undefined;
  }

  join(wishes: PortWishes = {}): Promise<Ports> {
    return whileLocked(this.changeLock, async () => {
      const running = this.process.running();
      const wanted = { ...wishes, grpc: wishes.grpc ?? wishes.preferred };
      if (running && !suits(running.ports, wanted) && !this.hasUsers()) await this.process.stop();
      const { ports } = await this.ensureRunning(() => choosePorts(wishes));
      if (!suits(ports, wishes)) {
        throw new InputError(
          `The server of ${this.settings.home} is in use on port ${ports.grpc}, with ${ports.http ? `its HTTP API on ${ports.http}` : 'no HTTP API'}. Stop the other sonde commands first, or set another SONDE_HOME.`,
        );
      }
      this.membership = tryLock(this.usersLock, 'shared');
      this.watch(ports);
      return ports;
    });
  }

  leave(): Promise<void> {
    clearTimeout(this.watcher);
    return whileLocked(this.changeLock, async () => {
      this.membership?.release();
      this.membership = undefined;
      if (!this.hasUsers()) await this.process.stop();
    });
  }

  private hasUsers(): boolean {
    const sole = tryLock(this.usersLock);
    sole?.release();
    return sole === undefined;
  }

  private async ensureRunning(portsForNew: () => Promise<Ports>): Promise<ServerRecord> {
    const { settings } = this;
    const record =
      this.process.running() ??
      this.process.start(await findTemporal(settings, this.tell), await portsForNew(), settings.environment);
    // Loaded only now, while the server is starting.
    const { prepareNamespace } = require('./namespace') as typeof import('./namespace');
    await this.process.untilListening(record);
    await prepareNamespace(`${LOOPBACK}:${record.ports.grpc}`);
    return record;
  }

  /** A server that dies comes back on the same ports, where clients and workers are still calling. */
  private watch(ports: Ports): void {
    const revive = async (): Promise<void> => {
      if (!this.membership || this.isRunning()) return;
      this.tell('The Temporal server stopped. Starting it again.');
      await this.ensureRunning(async () => ports);
    };
    this.watcher = setTimeout(async () => {
      if (!this.isRunning()) await whileLocked(this.changeLock, revive).catch((error) => this.tell(messageOf(error)));
      if (this.membership) this.watch(ports);
    }, WATCH_INTERVAL_MS);
  }
}

function suits(ports: Ports, { grpc = ports.grpc, http = ports.http }: PortWishes): boolean {
  return ports.grpc === grpc && ports.http === http;
}

async function choosePorts({ preferred = 0, grpc: required, http }: PortWishes): Promise<Ports> {
  for (const port of [required, http]) {
    if (port !== undefined && !(await freePort(port))) throw new InputError(`Port ${port} is in use. Choose another.`);
  }
  const freeOrAny = async (port: number): Promise<number> => ((await freePort(port)) ?? (await freePort(0))) as number;
  const grpc = required ?? (await freeOrAny(preferred));
  const conventional = grpc + UI_PORT_OFFSET;
  return { grpc, http, ui: await freeOrAny(conventional === http || conventional > 65535 ? 0 : conventional) };
}
