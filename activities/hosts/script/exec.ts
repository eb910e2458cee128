import { spawn } from 'node:child_process';
import type { Environment } from '../host';
import { scriptEnvironment } from '../local/environment';
import { findShell } from '../local/programs';
import { type Channel, tailOf } from '../remote/channel';

const GRACE_MS = 2000;

/** Runs the user's `exec` script on the worker. Whatever it leads to is taken for a shell on the host. */
export function openShell(
  script: string,
  cwd: string,
  variables: Readonly<Record<string, string>>,
  environment: Environment,
): Channel {
  const [program, ...flags] = findShell(environment).forScripts;
  const env = { ...scriptEnvironment(environment), ...variables };
  // In a group of its own, Ctrl-C cannot end it before the teardown that needs it.
  const child = spawn(program, [...flags, script], { cwd, env, detached: true });
  const stderr = tailOf(child.stderr);
  const ended = new Promise<string>((resolve) => {
    child.once('error', (error) => resolve(`exec did not start: ${error.message}`));
    child.once('close', (status, signal) =>
      resolve(`exec ended with ${signal ?? `status ${status}`}. ${stderr()}`.trim()),
    );
  });
  const killIfStuck = (): void => {
    // Until Node has seen it exit, its id cannot have gone to another process.
    if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGKILL');
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
  };
  const close = (): void => {
    child.stdin.destroy();
    setTimeout(killIfStuck, GRACE_MS).unref();
  };
  return { input: child.stdin, output: child.stdout, ended, close };
}
