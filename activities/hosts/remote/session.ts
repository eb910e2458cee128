import { randomUUID } from 'node:crypto';
import type { Channel } from './channel';
import { type Call, lineOf, sh } from './words';

export interface Reply {
  readonly status: number;
  /** What the calls printed, cut wherever they called `next_part`. */
  readonly parts: readonly Buffer[];
  readonly stderr: string;
}

// A request is a function, so the shell runs none of it unless all of it has arrived.
const PROTOCOL = sh`
next_part() { printf '%s,' "$boundary"; }

answer() {
  { stderr=$(exec 2>&1 >&3 3>&- </dev/null; set -e; request); status=$?; } 3>&1
  printf '%s,%s,%s%s.' "$boundary" "$status" "$stderr" "$boundary"
}
`;

/** Requests and replies over one shell, one at a time. A shell that stays open spares each call a login. */
export class Session {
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
