import type { Environment } from '../host';
import { scriptEnvironment } from './environment';
import { allowedProcessors, type LimitMeans } from './limits';
import { findOwnCgroups } from './processes/cgroup';
import { createProcTable } from './processes/proc-table';
import type { ProcessTable } from './processes/process-table';
import { createPsTable } from './processes/ps-table';
import { findProgram, findShell, type Shell } from './programs';

/** What the worker's machine offers its local hosts. */
export interface Machine extends LimitMeans {
  /** What scripts inherit. */
  readonly environment: Readonly<Record<string, string>>;
  readonly shell: Shell;
  readonly table: ProcessTable;
}

export function inspectMachine(environment: Environment): Machine {
  return {
    environment: scriptEnvironment(environment),
    shell: findShell(environment),
    table: process.platform === 'linux' ? createProcTable() : createPsTable(),
    cgroups: findOwnCgroups(),
    taskset: findProgram('taskset', environment),
    processors: allowedProcessors(),
  };
}
