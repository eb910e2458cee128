import { closeSync, constants, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from '../../../shared/study/study';
import { tolerating } from '../../files/disk';
import { NAMED_LINES_BYTES } from '../host';
import { CRLF_SYMPTOM, crlfHint, namedLinesOf } from '../job-rules';

const MOST_CANDIDATES = 50;
const LONGEST_SCRIPT_BYTES = 2 ** 18;

/** At most the last `limitBytes` of a file. Empty when a script removed it, or left something else in its place. */
export function endOf(file: string, limitBytes: number): Buffer {
  const flags = constants.O_RDONLY | constants.O_NONBLOCK;
  const descriptor = tolerating(['ENOENT', 'EACCES', 'ENXIO'], () => openSync(file, flags));
  if (descriptor === undefined) return Buffer.alloc(0);
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return Buffer.alloc(0);
    const buffer = Buffer.allocUnsafe(Math.min(stats.size, limitBytes));
    return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, stats.size - buffer.length));
  } finally {
    closeSync(descriptor);
  }
}

/** What a job wrote to SONDE_OUTPUT or SONDE_METRICS. */
export function namedLinesIn(file: string): string {
  return namedLinesOf(endOf(file, NAMED_LINES_BYTES));
}

interface FailedJob {
  readonly command: Command;
  readonly stderr: string;
  readonly env: Readonly<Record<string, string>>;
}

/** A line for stderr when a command seems to have failed because a script file has Windows line ends. Else empty. */
export function lineEndHint(failure: FailedJob): string {
  if (!CRLF_SYMPTOM.test(failure.stderr)) return '';
  const script = filesNamedIn(failure).find(isScriptWithCrlf);
  return script ? crlfHint(script) : '';
}

function filesNamedIn({ command, stderr, env }: FailedJob): string[] {
  const words = typeof command === 'string' ? wordsOf(command, env) : command;
  const blamed = stderr.split(/\n|: /);
  const names = [...words.slice(0, MOST_CANDIDATES), ...blamed.slice(-MOST_CANDIDATES)];
  return names
    .filter((name) => !name.includes('\0'))
    .flatMap((name) => [resolve(env.PWD, name), resolve(env.SONDE_SOURCE, name)]);
}

/** Splits a script roughly as a shell would, which is enough to find the names of script files in it. */
function wordsOf(script: string, env: FailedJob['env']): string[] {
  return (script.match(/(?:"[^"]*"|'[^']*'|[^\s"';&|()<>])+/g) ?? []).map((word) =>
    word.replace(/\$\{?(\w+)\}?|["']/g, (_, name) => env[name] ?? ''),
  );
}

function isScriptWithCrlf(file: string): boolean {
  const stats = tolerating(['ENOENT', 'ENOTDIR', 'EACCES', 'ELOOP', 'ENAMETOOLONG'], () => statSync(file));
  if (!stats?.isFile() || stats.size > LONGEST_SCRIPT_BYTES) return false;
  const text = endOf(file, LONGEST_SCRIPT_BYTES).toString();
  return /\.(ba)?sh$/.test(file) ? text.includes('\r\n') : /^#!.*\r\n/.test(text);
}
