import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { tolerating } from '../../files/disk';

/** A run's output comes to the worker, and a service's goes to its log. */
export type SupervisorMode = 'run' | 'serve';

/** The worker's end of the conversation with supervisor.sh. */
export class Supervisor {
  private readonly control: Socket;
  private readonly lines: AsyncIterator<string, undefined>;
  private next?: Promise<string[]>;

  private constructor(readonly child: ChildProcess) {
    this.control = child.stdio[3] as Socket;
    this.lines = createInterface(this.control)[Symbol.asyncIterator]();
    // A supervisor that was killed shows as the end of its lines.
    this.control.on('error', () => {});
  }

  /** It runs in a session of its own, where neither the terminal's Ctrl-C nor the worker's death reaches it. */
  static async start(
    [program, ...values]: readonly string[],
    mode: SupervisorMode,
    options: SpawnOptions,
  ): Promise<Supervisor> {
    const output = mode === 'run' ? 'pipe' : 'ignore';
    const child = spawn(program, values, { ...options, detached: true, stdio: ['ignore', output, output, 'pipe'] });
    await once(child, 'spawn');
    child.unref();
    return new Supervisor(child);
  }

  /** The numbers on the next line of this kind, or undefined when the supervisor has gone or is past that. */
  async expect(kind: 'pid' | 'started' | 'exited'): Promise<number[] | undefined> {
    this.next ??= this.lines.next().then(
      ({ value = '' }) => value.trim().split(' '),
      () => [],
    );
    const [word, ...numbers] = await this.next;
    if (word !== kind) return undefined;
    this.next = undefined;
    // Bash writes times with the locale's decimal mark.
    return numbers.map((text) => Number(text.replace(/\D/, '.')));
  }

  letStart(): void {
    this.control.write('\n');
  }

  /** Continues a process group that a script has stopped. The group's id is ours until Node collects its leader. */
  wake(): void {
    const { pid, exitCode, signalCode } = this.child;
    if (pid && exitCode === null && signalCode === null)
      tolerating(['ESRCH', 'EPERM'], () => process.kill(-pid, 'SIGCONT'));
  }

  /** Hangs up. A job that has started goes on, and one that is still waiting never starts. */
  release(): void {
    for (const stream of this.child.stdio) stream?.destroy();
  }
}

/** Passes on a stream's text up to `ending`, and resolves there, or when the stream closes without it. */
export function readUntil(stream: Readable, ending: string, onText: (text: string) => void): Promise<void> {
  return new Promise((resolve) => {
    let held = '';
    const finish = (text: string): void => {
      stream.off('data', take).off('close', close);
      if (text) onText(text);
      resolve();
    };
    const close = (): void => finish(held);
    const take = (chunk: string): void => {
      const text = held + chunk;
      const end = text.indexOf(ending);
      if (end >= 0) {
        finish(text.slice(0, end));
        return;
      }
      // The ending may arrive in two parts.
      const start = text.lastIndexOf(ending[0]);
      held = start >= 0 && ending.startsWith(text.slice(start)) ? text.slice(start) : '';
      if (text.length > held.length) onText(text.slice(0, text.length - held.length));
    };
    stream.setEncoding('utf8').on('data', take).on('close', close).on('error', close);
  });
}
