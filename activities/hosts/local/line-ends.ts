import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from '../../../shared/study/study';
import { tolerating } from '../../files/disk';
import { endOf } from './file-end';

/** How shells and `env` show a stray carriage return, or fail to find an interpreter whose name ends in one. */
const SYMPTOM = /\r[^\n]|\\r|\^M|not found|bad interpreter|invalid option|illegal option|syntax error/i;
const MOST_CANDIDATES = 50;
const LONGEST_SCRIPT_BYTES = 2 ** 18;

interface Failure {
  readonly command: Command;
  readonly stderr: string;
  readonly env: Readonly<Record<string, string>>;
}

/** A line for stderr when a command seems to have failed because a script file has Windows line ends. Else empty. */
export function lineEndHint(failure: Failure): string {
  if (!SYMPTOM.test(failure.stderr)) return '';
  const script = filesNamedIn(failure).find(isScriptWithCrlf);
  if (!script) return '';
  return (
    `sonde: ${script} has Windows (CRLF) line ends, and the shell takes each carriage return for part of a word. ` +
    'Save it with LF line ends, or run dos2unix on it.\n'
  );
}

function filesNamedIn({ command, stderr, env }: Failure): string[] {
  const words = typeof command === 'string' ? wordsOf(command, env) : command;
  const blamed = stderr.split(/\n|: /);
  const names = [...words.slice(0, MOST_CANDIDATES), ...blamed.slice(-MOST_CANDIDATES)];
  return names
    .filter((name) => !name.includes('\0'))
    .flatMap((name) => [resolve(env.PWD, name), resolve(env.SONDE_SOURCE, name)]);
}

/** Near enough to the shell's own reading to find a script's name. */
function wordsOf(script: string, env: Failure['env']): string[] {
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
