import { MessageChannel, type MessagePort } from 'node:worker_threads';
import { Piscina } from 'piscina';
import { InputError, messageOf } from '../../shared/contracts/input-error';
import { finalFailure } from '../activity';
import type { QuietGate } from './quiet-gate';
import type { Tasks } from './tasks';

export type TaskName = keyof Tasks;

export interface TaskRequest {
  readonly name: TaskName;
  readonly input: unknown;
  readonly port: MessagePort;
}

/** A failure comes back as a value, since an error loses its class between threads. */
export type TaskReply =
  { readonly value: unknown } | { readonly problems: readonly string[] } | { readonly breakdown: string };

type MessageOf<Name extends TaskName> =
  Parameters<Tasks[Name]> extends [unknown, (message: infer Message) => void] ? Message : never;

/** So that one long training does not hold up every study's next round. */
const THREADS = 2;
const IDLE_THREAD_MS = 120_000;

/** Runs heavy computation in a thread, so that heartbeats go on, and never beside a local measurement. */
export class Computer {
  private readonly pool = new Piscina<TaskRequest, TaskReply>({
    filename: require.resolve('./thread'),
    minThreads: 1,
    maxThreads: THREADS,
    idleTimeout: IDLE_THREAD_MS,
  });

  constructor(private readonly quiet: QuietGate) {}

  /** An abort ends the thread. */
  async run<Name extends TaskName>(
    name: Name,
    input: Parameters<Tasks[Name]>[0],
    signal: AbortSignal,
    onMessage?: (message: MessageOf<Name>) => void,
  ): Promise<Awaited<ReturnType<Tasks[Name]>>> {
    const { port1: inbox, port2: port } = new MessageChannel();
    if (onMessage) inbox.on('message', onMessage);
    try {
      const compute = (): Promise<TaskReply> =>
        this.pool.run({ name, input, port }, { signal, transferList: [port] }).catch((error: unknown) => {
          signal.throwIfAborted();
          // The thread itself died, as it does when it runs out of memory.
          return { breakdown: messageOf(error) };
        });
      const reply = await this.quiet.during('computing', compute, signal);
      if ('problems' in reply) throw new InputError(reply.problems);
      if ('breakdown' in reply) throw finalFailure('ComputationFailed', `${name} broke down: ${reply.breakdown}`);
      return reply.value as Awaited<ReturnType<Tasks[Name]>>;
    } finally {
      inbox.close();
    }
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }
}
