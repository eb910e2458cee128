import { execFileSync, spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../../activities/hosts/host';
import { isListening, LOOPBACK } from './ports';

export interface Ports {
  readonly grpc: number;
  readonly ui: number;
  /** The HTTP API is off without it. */
  readonly http?: number;
}

/** What `server.json` says of the server that was started last. */
export interface ServerRecord {
  readonly pid: number;
  readonly ports: Ports;
}

const START_TIMEOUT_MS = 90_000;
const STOP_GRACE_MS = 3000;
const POLL_INTERVAL_MS = 20;
const SPEED_FLAGS = [
  ['--sqlite-pragma', 'journal_mode=WAL'],
  ['--sqlite-pragma', 'synchronous=NORMAL'],
  ['--dynamic-config-value', 'system.enableActivityEagerExecution=true'],
].flat();

/** The Temporal development server whose state is in one folder. */
export class ServerProcess {
  private readonly database: string;
  private readonly recordFile: string;
  private readonly logFile: string;

  constructor(private readonly folder: string) {
    this.database = path.join(folder, 'temporal.db');
    this.recordFile = path.join(folder, 'server.json');
    this.logFile = path.join(folder, 'server.log');
  }

  /** Process ids are reused, so the recorded one counts only while its command line names this folder's database. */
  running(): ServerRecord | undefined {
    try {
      const record: ServerRecord = JSON.parse(readFileSync(this.recordFile, 'utf8'));
      const commandLine = commandLineOf(record.pid);
      return commandLine.includes('start-dev') && commandLine.includes(this.database) ? record : undefined;
    } catch {
      return undefined;
    }
  }

  start(binary: string, ports: Ports, environment: Environment): ServerRecord {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const log = openSync(this.logFile, 'w');
    const places = {
      'db-filename': this.database,
      ip: LOOPBACK,
      port: ports.grpc,
      'ui-port': ports.ui,
      'http-port': ports.http ?? 0,
    };
    const flags = Object.entries(places).map(([flag, value]) => `--${flag}=${value}`);
    // Detached, so that Ctrl-C leaves it up for the teardown that follows.
    const child = spawn(binary, ['server', 'start-dev', ...flags, ...SPEED_FLAGS], {
      cwd: this.folder,
      detached: true,
      stdio: ['ignore', log, log],
      env: { PATH: environment.PATH, HOME: environment.HOME, TEMPORAL_VERSION_CHECK_DISABLED: '1' },
    });
    child.on('error', (error) => writeFileSync(this.logFile, error.message)).unref();
    closeSync(log);
    const record = { pid: child.pid as number, ports };
    writeFileSync(`${this.recordFile}.new`, JSON.stringify(record));
    renameSync(`${this.recordFile}.new`, this.recordFile);
    return record;
  }

  async untilListening({ ports }: ServerRecord): Promise<void> {
    const deadline = Date.now() + START_TIMEOUT_MS;
    // The Web UI opens last, once the service answers.
    while (!(await isListening(ports.ui))) {
      await sleep(POLL_INTERVAL_MS);
      if (this.running() && Date.now() < deadline) continue;
      await this.stop();
      throw new Error(
        `The Temporal server did not start. The end of ${this.logFile}:\n${readFileSync(this.logFile, 'utf8').slice(-1000)}`,
      );
    }
  }

  async stop(): Promise<void> {
    for (const signal of ['SIGTERM', 'SIGKILL']) {
      const record = this.running();
      if (!record) return;
      process.kill(record.pid, signal);
      for (const deadline = Date.now() + STOP_GRACE_MS; this.running() && Date.now() < deadline; )
        await sleep(POLL_INTERVAL_MS);
    }
  }
}

function commandLineOf(pid: number): string {
  if (process.platform === 'linux') return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
  return execFileSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)], { encoding: 'utf8' });
}
