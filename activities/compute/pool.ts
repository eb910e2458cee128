import { MessageChannel } from 'node:worker_threads';
import pLimit from 'p-limit';
import { Piscina } from 'piscina';
import { FinalError, InputError, messageOf } from '../../shared/errors';
import type { MeasurementLock } from './measurement-lock';
import type { ThreadReply, ThreadRequest } from './thread';

/** So that one long training does not hold up every study's next round. */
const HEAVY_THREADS = 2;
const MOST_THREADS = 8;
const IDLE_THREAD_MS = 120_000;

type AnyFunction = (...values: never[]) => unknown;

/** An export of a module that only threads load. `signature` is never set; it carries the function's type. */
export interface ThreadFunction<Signature extends AnyFunction> {
  readonly file: string;
  readonly name: string;
  readonly signature?: Signature;
}

/** With `onMessage`, the function is given one more argument, which sends to it. */
type Call<Signature extends AnyFunction> = [
  target: ThreadFunction<Signature>,
  values: Parameters<Signature>,
  signal: AbortSignal,
  onMessage?: (message: never) => void,
];

type ResultOf<Signature extends AnyFunction> = Promise<Awaited<ReturnType<Signature>>>;

export function threadFunction<Signature extends AnyFunction>(file: string, name: string): ThreadFunction<Signature> {
  return { file, name };
}

/** Runs computation in threads, so that heartbeats go on and a cancel is heard. An abort ends the thread. */
export class ComputePool {
  private readonly heavy = pLimit(HEAVY_THREADS);
  private readonly threads: Piscina<ThreadRequest, ThreadReply>;

  /** The first thread starts at once, and each loads the files in `preloaded` before it is given work. */
  constructor(
    private readonly lock: MeasurementLock,
    preloaded: readonly string[] = [],
  ) {
    this.threads = new Piscina({
      filename: require.resolve('./thread'),
      workerData: preloaded,
      minThreads: 1,
      maxThreads: MOST_THREADS,
      idleTimeout: IDLE_THREAD_MS,
    });
  }

  /** For heavy work, which takes its turn and never runs beside a local measurement. */
  run<Signature extends AnyFunction>(...call: Call<Signature>): ResultOf<Signature> {
    const [, , signal] = call;
    // p-limit cannot take a call out of its queue, and a cancel must not wait for that call's turn.
    const inTurn = (): ResultOf<Signature> =>
      new Promise((resolve, reject) => {
        signal.addEventListener('abort', () => reject(signal.reason));
        this.heavy(() => this.runNow(...call)).then(resolve, reject);
      });
    return this.lock.during('computing', inTurn, signal);
  }

  /** For work that is brief unless what a user wrote makes it long. */
  async runNow<Signature extends AnyFunction>(...call: Call<Signature>): ResultOf<Signature> {
    const [{ file, name }, values, signal, onMessage] = call;
    const { port1: inbox, port2: port } = new MessageChannel();
    if (onMessage) inbox.on('message', onMessage as (message: unknown) => void);
    const request = { file, name, values, port, sendsMessages: onMessage !== undefined };
    try {
      const reply = await this.threads.run(request, { signal, transferList: [port] }).catch((error: unknown) => {
        signal.throwIfAborted();
        // The thread itself died, as it does when it runs out of memory.
        return { breakdown: messageOf(error) };
      });
      if ('problems' in reply) throw new InputError(reply.problems);
      if ('breakdown' in reply) throw new FinalError('ComputationFailed', `${name} broke down: ${reply.breakdown}`);
      return reply.value as Awaited<ReturnType<Signature>>;
    } finally {
      inbox.close();
    }
  }

  close(): Promise<void> {
    return this.threads.destroy();
  }
}
