import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { Environment } from '../host';

export function findProgram(name: string, environment: Environment): string | undefined {
  return (environment.PATH ?? '/usr/bin:/bin')
    .split(':')
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, name))
    .find((file) => existsSync(file));
}

export interface Shell {
  /** Each is a command line that lacks only its script. */
  readonly forScripts: readonly string[];
  readonly forSupervisor: readonly string[];
}

export function findShell(environment: Environment): Shell {
  const bash = findProgram('bash', environment);
  if (!bash) return { forScripts: ['/bin/sh', '-eu', '-c'], forSupervisor: ['/bin/sh', '-c'] };
  // Under sshd, bash reads ~/.bashrc unless told not to. With -p it also ignores BASH_ENV and exported functions.
  return { forScripts: [bash, '--norc', '-euo', 'pipefail', '-c'], forSupervisor: [bash, '--norc', '-p', '-c'] };
}
