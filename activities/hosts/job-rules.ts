// What jobs on local and remote hosts have in common. The contract suite holds both kinds to it.
import { NAMED_LINES_BYTES, readShellFiles } from './host';

/** Time to flush files and free shared memory, between SIGTERM and SIGKILL. */
export const GRACE_SECONDS = 2;

/** As a shell reports a command that it found but could not execute. */
export const NOT_STARTABLE_STATUS = 126;

export const HOLDS_NUL = 'the command or one of its variables holds a NUL character';

/** Defines the shell function `sonde_rotate`. */
export const ROTATE_LOG = readShellFiles(__dirname, 'rotate-log');

/** How shells and `env` show a stray carriage return, or fail to find an interpreter whose name ends in one. */
export const CRLF_SYMPTOM = /\r[^\n]|\\r|\^M|not found|bad interpreter|invalid option|illegal option|syntax error/i;

/** How much of the end of a failed job's stderr is searched for that. */
export const STDERR_KEPT_CHARACTERS = 4096;

export function crlfHint(script: string): string {
  return (
    `sonde: ${script} has Windows (CRLF) line ends, and the shell takes each carriage return for part of a word. ` +
    'Save it with LF line ends, or run dos2unix on it.\n'
  );
}

/** The text of the end of SONDE_OUTPUT or SONDE_METRICS. A huge file gives only its last whole lines. */
export function namedLinesOf(end: Buffer): string {
  if (end.length < NAMED_LINES_BYTES) return end.toString();
  return end.includes('\n') ? end.subarray(end.indexOf('\n') + 1).toString() : '';
}

/** Passes on text up to `ending`, which a supervisor prints after its job, since a child may hold the stream for ever. */
export class TextUntil {
  hasEnded = false;
  private held = '';

  constructor(
    private readonly ending: string,
    private readonly onText: (text: string) => void,
  ) {}

  add(chunk: string): void {
    if (this.hasEnded) return;
    const text = this.held + chunk;
    const end = text.indexOf(this.ending);
    // The ending may arrive in two parts.
    const start = text.lastIndexOf(this.ending[0]);
    this.held = end < 0 && start >= 0 && this.ending.startsWith(text.slice(start)) ? text.slice(start) : '';
    this.hasEnded = end >= 0;
    const passed = text.slice(0, this.hasEnded ? end : text.length - this.held.length);
    if (passed) this.onText(passed);
  }

  /** For a stream that stops without the ending. */
  close(): void {
    this.add(this.ending);
  }
}
