import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { unmaskedEnd } from '../../../shared/deployment/secrets';
import { readShellFiles } from '../host';

const PROTOCOL = readLibrary('protocol');
const KEPT_CHARACTERS = 2000;

export interface Reply {
  readonly status: number;
  /** What the calls printed, cut wherever they called `next_part`. */
  readonly parts: readonly Buffer[];
  readonly stderr: string;
}

/** Requests and replies over one shell, one at a time. A shell that stays open spares each call a login. */
export class ShellSession {
  private readonly boundary = randomUUID();
  private received: Buffer[] = [];
  private lastBytes: Buffer = Buffer.alloc(0);
  private waiting?: { resolve(reply: Reply): void; reject(error: Error): void };
  private endReason?: string;

  constructor(private readonly channel: Channel) {
    // A write fails only when the shell has ended, and `ended` says why.
    channel.input.on('error', () => undefined);
    channel.output.on('data', (chunk: Buffer) => this.receive(chunk));
    void channel.ended.then((reason) => this.close(reason));
  }

  get isOpen(): boolean {
    return this.endReason === undefined;
  }

  /** Defines functions for later requests. Whatever a login printed goes with this first reply. */
  async load(library: string, timeoutMs: number): Promise<void> {
    this.channel.input.write(`boundary=${this.boundary}\n${PROTOCOL}${library}\n`, 'latin1');
    await this.request([['true']], timeoutMs);
  }

  /** Stops at the first call that fails. Rejects only when the shell is gone or silent. */
  async request(calls: readonly Call[], timeoutMs: number): Promise<Reply> {
    if (this.endReason !== undefined) throw new Error(this.endReason);
    const text = `request() {\n${calls.map(lineOf).join('\n')}\n}; answer\n`;
    const timer = setTimeout(() => this.close(`no answer within ${timeoutMs / 1000} s`), timeoutMs);
    try {
      return await new Promise<Reply>((resolve, reject) => {
        this.waiting = { resolve, reject };
        this.channel.input.write(text, 'latin1');
      });
    } finally {
      clearTimeout(timer);
    }
  }

  close(reason = 'the connection was closed'): void {
    if (!this.isOpen) return;
    this.endReason = reason;
    this.channel.close();
    this.waiting?.reject(new Error(reason));
  }

  private receive(chunk: Buffer): void {
    const end = `${this.boundary}.`;
    this.received.push(chunk);
    this.lastBytes = Buffer.concat([this.lastBytes, chunk.subarray(-end.length)]).subarray(-end.length);
    if (this.lastBytes.toString('latin1') !== end) return;
    const parts = split(Buffer.concat(this.received).subarray(0, -end.length), `${this.boundary},`);
    const [status, ...stderr] = String(parts.pop()).split(',');
    this.received = [];
    this.waiting?.resolve({ status: Number(status), parts, stderr: stderr.join(',') });
  }
}

function split(bytes: Buffer, separator: string): Buffer[] {
  const at = bytes.indexOf(separator);
  return at < 0 ? [bytes] : [bytes.subarray(0, at), ...split(bytes.subarray(at + separator.length), separator)];
}

/** A running `sh` on a host that reads its standard input. It is all that a kind of host has to provide. */
export interface Channel {
  readonly input: Writable;
  readonly output: Readable;
  /** Resolves, with the reason, once the shell can no longer be reached. */
  readonly ended: Promise<string>;
  close(): void;
}

/** Throws HostLost or HostRefused when trying again is of no use. */
export type Connect = () => Promise<Channel>;

/** Drains the stream, and gives the end of what it has said so far. */
export function tailOf(stream: Readable): () => string {
  let tail = '';
  stream.setEncoding('utf8').on('data', (text: string) => {
    tail = (tail + text).slice(-KEPT_CHARACTERS);
  });
  return () => unmaskedEnd(tail, KEPT_CHARACTERS).trim();
}

/** Bytes, for a file name that need not be UTF-8. */
export type Word = string | number | Buffer;

/** A function of the library and its arguments. They never become the command line of a process. */
export type Call = readonly [name: string, ...values: Word[]];

/** The text of these files of library/. */
export function readLibrary(...names: string[]): string {
  return readShellFiles(join(__dirname, 'library'), ...names);
}

/** One word that a shell reads back byte for byte. The result has a character for each byte: send it as latin1. */
export function quote(word: Word): string {
  const bytes = Buffer.isBuffer(word) ? word : Buffer.from(String(word));
  if (bytes.includes(0)) throw new Error('A command, path or variable cannot hold a NUL character.');
  return `'${bytes.toString('latin1').replaceAll("'", `'\\''`)}'`;
}

export function lineOf([name, ...values]: Call): string {
  return [name, ...values.map(quote)].join(' ');
}

/** Separates the calls, so that what each prints is a part of its own in the reply. */
export function inParts(calls: readonly Call[]): Call[] {
  return calls.flatMap((call, index): Call[] => (index === 0 ? [call] : [['next_part'], call]));
}
