import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { HostRequest } from '../../../activities/hosts/host';
import type { WorkerMachine } from '../../../activities/hosts/local/machine';

const BUILT = join(__dirname, '../../../dist/activities/hosts/local');

/** A real process to kill. It opens the host and runs `code`, which sees `host` and `fs`. */
export function startWorker(home: string, request: HostRequest, code: string, machine: Partial<WorkerMachine> = {}) {
  const script = `
    const [built, home, request, overrides] = JSON.parse(process.argv[1]);
    const machine = { ...require(built + '/machine').inspectMachine(process.env), ...overrides };
    const provider = require(built + '/provider').createLocalProvider({ home, environment: process.env }, machine);
    provider.open(request).then(async (host) => { ${code} });`;
  const options = ['-e', script, JSON.stringify([BUILT, home, request, machine])];
  return spawn(process.execPath, options, { stdio: ['ignore', 'ignore', 'inherit'] });
}

/** Code for `startWorker`: the worker sends itself SIGKILL just before its `nth` call of a function of `fs`. */
export function killAtCall(name: string, nth: number, pathEnd = ''): string {
  return `const original = fs.${name};
    let calls = 0;
    fs.${name} = (...values) => (String(values[0]).endsWith('${pathEnd}') && ++calls === ${nth} ? process.kill(process.pid, 'SIGKILL') : original(...values));`;
}

export async function signalThatEnded(worker: ChildProcess): Promise<string | null> {
  if (worker.exitCode === null && worker.signalCode === null) await once(worker, 'exit');
  return worker.signalCode;
}
