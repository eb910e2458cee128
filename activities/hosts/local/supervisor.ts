import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { tolerating } from '../../files/disk';

export interface SupervisorOptions {
  readonly commandLine: readonly string[];
  readonly folder: string;
  readonly env: Readonly<Record<string, string>>;
  readonly output: 'pipe' | 'ignore';
}

/** The worker's end of the conversation with a supervisor. */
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

  /** In a session of its own, where neither the terminal's Ctrl-C nor the worker's death reaches it. */
  static async start({ commandLine, folder, env, output }: SupervisorOptions): Promise<Supervisor> {
    const [program, ...options] = commandLine;
    const child = spawn(program, options, {
      cwd: folder,
      env,
      detached: true,
      stdio: ['ignore', output, output, 'pipe'],
    });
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

  /** For when a script has stopped its whole process group. The group's id is ours until Node collects its leader. */
  wake(): void {
    const { pid, exitCode, signalCode } = this.child;
    if (pid && exitCode === null && signalCode === null)
      tolerating(['ESRCH', 'EPERM'], () => process.kill(-pid, 'SIGCONT'));
  }

  /** The job's processes go on. One that has not been let start never does. */
  release(): void {
    for (const stream of this.child.stdio) stream?.destroy();
  }
}
