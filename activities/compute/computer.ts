import { MessageChannel, type MessagePort } from 'node:worker_threads';
import pLimit from 'p-limit';
import { Piscina } from 'piscina';
import { InputError, messageOf } from '../../shared/errors';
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

type InputOf<Name extends TaskName> = Parameters<Tasks[Name]>[0];
type ResultOf<Name extends TaskName> = Promise<Awaited<ReturnType<Tasks[Name]>>>;

/** So that one long training does not hold up every study's next round. */
const HEAVY_THREADS = 2;
const MOST_THREADS = 8;
const IDLE_THREAD_MS = 120_000;

/** Runs computation in threads, so that heartbeats go on and a cancel is heard. An abort ends the thread. */
export class Computer {
  private readonly heavy = pLimit(HEAVY_THREADS);
  private readonly pool = new Piscina<TaskRequest, TaskReply>({
    filename: require.resolve('./thread'),
    minThreads: 1,
    maxThreads: MOST_THREADS,
    idleTimeout: IDLE_THREAD_MS,
  });

  constructor(private readonly quiet: QuietGate) {}

  /** For heavy work, which takes its turn and never runs beside a local measurement. */
  run<Name extends TaskName>(
    name: Name,
    input: InputOf<Name>,
    signal: AbortSignal,
    onMessage?: (message: MessageOf<Name>) => void,
  ): ResultOf<Name> {
    const inTurn = (): ResultOf<Name> =>
      new Promise((resolve, reject) => {
        signal.addEventListener('abort', () => reject(signal.reason));
        this.heavy(() => this.runNow(name, input, signal, onMessage)).then(resolve, reject);
      });
    return this.quiet.during('computing', inTurn, signal);
  }

  /** For work that is brief unless what a user wrote makes it long. */
  async runNow<Name extends TaskName>(
    name: Name,
    input: InputOf<Name>,
    signal: AbortSignal,
    onMessage?: (message: MessageOf<Name>) => void,
  ): ResultOf<Name> {
    const { port1: inbox, port2: port } = new MessageChannel();
    if (onMessage) inbox.on('message', onMessage);
    try {
      const reply = await this.pool
        .run({ name, input, port }, { signal, transferList: [port] })
        .catch((error: unknown) => {
          signal.throwIfAborted();
          // The thread itself died, as it does when it runs out of memory.
          return { breakdown: messageOf(error) };
        });
      if ('problems' in reply) throw new InputError(reply.problems);
      if ('breakdown' in reply) throw finalFailure('ComputationFailed', `${name} broke down: ${reply.breakdown}`);
      return reply.value as Awaited<ResultOf<Name>>;
    } finally {
      inbox.close();
    }
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }
}
