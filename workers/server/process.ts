import { execFileSync, spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import pWaitFor from 'p-wait-for';
import { readRecord, textIfPresent, tolerating, writeRecord } from '../../activities/files/disk';
import type { Environment } from '../../activities/hosts/host';
import { accepts } from '../../activities/hosts/local/network';
import { GUARD_HOST } from './guard';
import { type Address, anyFreePort, hiddenAddress, LOOPBACK, type Ports } from './ports';
import { ServerState } from './state';

/** What `server.json` says of the server that was started last. */
export interface ServerRecord {
  readonly pid: number;
  readonly ports: Ports;
  /** Where the server itself listens, behind the guards. A server that Sonde 0.1.0 started has no guards. */
  readonly inner?: { readonly ui: Address; readonly http: Address };
}

const START_TIMEOUT_MS = 90_000;
const STOP_GRACE_MS = 3000;
const POLL_INTERVAL_MS = 20;
const FIXED_FLAGS = [
  // The HTTP API cannot be turned off.
  ['--dynamic-config-value', `frontend.httpAllowedHosts=["${GUARD_HOST}"]`],
  // These three are for speed.
  ['--sqlite-pragma', 'journal_mode=WAL'],
  ['--sqlite-pragma', 'synchronous=NORMAL'],
  ['--dynamic-config-value', 'system.enableActivityEagerExecution=true'],
].flat();

/** The Temporal development server whose state is in one folder. */
export class ServerProcess {
  readonly state: ServerState;

  constructor(folder: string) {
    this.state = new ServerState(folder);
  }

  running(): ServerRecord | undefined {
    try {
      const record = readRecord<ServerRecord>(this.state.recordFile);
      return record && this.isAlive(record) ? record : undefined;
    } catch {
      return undefined;
    }
  }

  /** Process ids are reused, so the recorded one counts only while its command line names this folder's database. */
  isAlive({ pid }: ServerRecord): boolean {
    const commandLine = commandLineOf(pid);
    return commandLine.includes('start-dev') && commandLine.includes(this.state.database);
  }

  async start(binary: string, ports: Ports, environment: Environment): Promise<ServerRecord> {
    const { folder, database, logFile, recordFile } = this.state;
    const http = { host: LOOPBACK, port: await anyFreePort(Object.values(ports)) };
    const ui = await hiddenAddress([...Object.values(ports), http.port]);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const log = openSync(logFile, 'w');
    const places = {
      'db-filename': database,
      ip: LOOPBACK,
      port: ports.grpc,
      'ui-ip': ui.host,
      'ui-port': ui.port,
      'http-port': http.port,
    };
    const flags = Object.entries(places).map(([flag, value]) => `--${flag}=${value}`);
    // Detached, so that Ctrl-C leaves it up for the teardown that follows.
    const child = spawn(binary, ['server', 'start-dev', ...flags, ...FIXED_FLAGS], {
      cwd: folder,
      detached: true,
      stdio: ['ignore', log, log],
      env: { PATH: environment.PATH, HOME: environment.HOME, TEMPORAL_VERSION_CHECK_DISABLED: '1' },
    });
    child.on('error', (error) => writeFileSync(logFile, error.message)).unref();
    closeSync(log);
    const record = { pid: child.pid as number, ports, inner: { ui, http } };
    writeRecord(recordFile, record);
    return record;
  }

  async untilListening(record: ServerRecord, signal?: AbortSignal): Promise<void> {
    const deadline = Date.now() + START_TIMEOUT_MS;
    // The Web UI opens last, once the service answers.
    const { host, port } = record.inner?.ui ?? { host: LOOPBACK, port: record.ports.ui };
    let wasAlive = true;
    const hasStarted = async (): Promise<boolean> => {
      if (await accepts(host, port)) return true;
      signal?.throwIfAborted();
      // Two looks in a row must fail, because a wrapper script has no command line for a moment while it becomes the server.
      const isAlive = this.isAlive(record);
      if ((!isAlive && !wasAlive) || Date.now() >= deadline) throw this.startFailure();
      wasAlive = isAlive;
      return false;
    };
    await pWaitFor(hasStarted, { interval: POLL_INTERVAL_MS });
  }

  private startFailure(): Error {
    const { logFile, howToStartAfresh } = this.state;
    const said = (textIfPresent(logFile) ?? '').trim().slice(-1000);
    const remedy = /sql|database|table|schema/i.test(said) ? `\nIts database may be damaged. ${howToStartAfresh}` : '';
    return new Error(`The Temporal server did not start. The end of ${logFile}:\n${said}${remedy}`);
  }

  async stop(record = this.running()): Promise<void> {
    for (const signal of ['SIGTERM', 'SIGKILL']) {
      if (!record || !this.isAlive(record)) return;
      tolerating(['ESRCH'], () => process.kill(record.pid, signal));
      const deadline = Date.now() + STOP_GRACE_MS;
      await pWaitFor(() => !this.isAlive(record) || Date.now() >= deadline, { interval: POLL_INTERVAL_MS });
    }
  }
}

/** Empty when there is no such process. */
function commandLineOf(pid: number): string {
  try {
    if (process.platform === 'linux') return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    return execFileSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)], { encoding: 'utf8' });
  } catch {
    return '';
  }
}
