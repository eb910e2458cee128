import { isAbsolute } from 'node:path';
import which from 'which';
import type { Environment } from '../host';
import { allowedProcessors, type LimitTools } from './limits';
import { findOwnCgroups } from './processes/cgroup';
import { createProcTable } from './processes/proc-table';
import type { ProcessTable } from './processes/process-table';
import { createPsTable } from './processes/ps-table';

const WORKER_ONLY = /^(SONDE_DATABASE_URL$|TEMPORAL_)/;

/** What the worker's machine offers its local hosts. */
export interface WorkerMachine extends LimitTools {
  /** What scripts inherit. */
  readonly environment: Readonly<Record<string, string>>;
  readonly shell: ShellCommands;
  readonly table: ProcessTable;
}

export function inspectMachine(environment: Environment): WorkerMachine {
  return {
    environment: scriptEnvironment(environment),
    shell: findShell(environment),
    table: process.platform === 'linux' ? createProcTable() : createPsTable(),
    cgroups: findOwnCgroups(),
    taskset: findProgram('taskset', environment),
    processors: allowedProcessors(),
  };
}

/** What scripts inherit: the worker's environment, less the addresses and logins of its store and of Temporal. */
export function scriptEnvironment(environment: Environment): Record<string, string> {
  return Object.fromEntries(
    Object.entries(environment).flatMap(([name, value]) =>
      value === undefined || WORKER_ONLY.test(name) ? [] : [[name, value]],
    ),
  );
}

/** Relative folders of the PATH are passed over, since the program is started in another folder. */
function findProgram(name: string, { PATH = '/usr/bin:/bin' }: Environment): string | undefined {
  return which.sync(name, { path: PATH, all: true, nothrow: true })?.find((file) => isAbsolute(file));
}

interface ShellCommands {
  /** Each is a command line that lacks only its script. */
  readonly forScripts: readonly string[];
  readonly forSupervisor: readonly string[];
}

export function findShell(environment: Environment): ShellCommands {
  const bash = findProgram('bash', environment);
  if (!bash) return { forScripts: ['/bin/sh', '-eu', '-c'], forSupervisor: ['/bin/sh', '-c'] };
  // Under sshd, bash reads ~/.bashrc unless told not to. With -p it also ignores BASH_ENV and exported functions.
  return { forScripts: [bash, '--norc', '-euo', 'pipefail', '-c'], forSupervisor: [bash, '--norc', '-p', '-c'] };
}
