import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Sonde } from '../client';
import { anyFreePort, LOOPBACK } from '../workers/server/ports';
import { ServerProcess } from '../workers/server/process';

export const SONDE_MAIN = path.join(__dirname, '..', 'cli', 'main.js');

/** A claim of a benchmark, and whether it held. */
export type Check = readonly [claim: string, holds: boolean];

export function printChecks(checks: readonly Check[]): void {
  for (const [claim, holds] of checks) console.log(`${holds ? 'holds' : 'FAILS'}: ${claim}`);
  if (checks.some(([, holds]) => !holds)) process.exitCode = 1;
}

export async function withScratchFolder<Result>(use: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'sonde-bench-')));
  return use(folder).finally(() => fs.rmSync(folder, { recursive: true, force: true }));
}

/** A benchmark never reaches a service or a store that the shell names. */
export function environmentFor(home: string): NodeJS.ProcessEnv {
  const { PATH, HOME, SONDE_TEMPORAL_BIN, XDG_CACHE_HOME } = process.env;
  return { PATH, HOME, SONDE_TEMPORAL_BIN, XDG_CACHE_HOME, SONDE_HOME: home };
}

/** Judged by the processes' environments, apart from Sonde's own books. */
export function processesMentioning(text: string): number {
  const listing = execFileSync('ps', ['axeww'], { encoding: 'utf8', maxBuffer: 1 << 28 });
  return listing.split('\n').filter((line) => line.includes(text)).length;
}

/** `sonde dev` in a process of its own, as users run it. */
export class Rig {
  readonly server: ServerProcess;
  private dev?: ChildProcess;

  private constructor(
    readonly home: string,
    private readonly port: number,
  ) {
    this.server = new ServerProcess(path.join(home, 'temporal'));
  }

  static async use<Result>(home: string, use: (rig: Rig, sonde: Sonde) => Promise<Result>): Promise<Result> {
    const rig = new Rig(home, await anyFreePort());
    try {
      await rig.startWorker();
      const sonde = await Sonde.connect({ address: rig.address, namespace: 'default' });
      return await use(rig, sonde).finally(() => sonde.close());
    } finally {
      await rig.stopWorker('SIGTERM');
      await rig.server.stop();
    }
  }

  get address(): string {
    return `${LOOPBACK}:${this.port}`;
  }

  /** Undefined once the worker has ended. */
  get workerPid(): number | undefined {
    return this.dev?.exitCode === null && this.dev.signalCode === null ? this.dev.pid : undefined;
  }

  async startWorker(): Promise<void> {
    const flags = ['--port', String(this.port), '--grace', '0s'];
    const log = fs.openSync(path.join(this.home, '..', 'worker.log'), 'a');
    const dev = spawn(process.execPath, [SONDE_MAIN, 'dev', ...flags], {
      env: environmentFor(this.home),
      stdio: ['ignore', 'pipe', log],
    });
    fs.closeSync(log);
    this.dev = dev;
    await Promise.race([once(dev.stdout as NodeJS.ReadableStream, 'data'), once(dev, 'exit')]);
    if (!this.workerPid) throw new Error(`sonde dev did not start:\n${this.workerLog()}`);
  }

  async stopWorker(signal: NodeJS.Signals): Promise<void> {
    if (this.dev && this.workerPid) await Promise.all([once(this.dev, 'exit'), this.dev.kill(signal)]);
  }

  workerLog(): string {
    return fs.readFileSync(path.join(this.home, '..', 'worker.log'), 'utf8').slice(-3000);
  }
}
