import { StringDecoder } from 'node:string_decoder';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RunOptions } from '../host';
import { type Exit, parseExit } from './job-result';
import type { Shell } from './shell';

const CHUNK_BYTES = 4 * 1024 * 1024;
const SHORTEST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 1000;
/** What a job left running may print for ever. */
const MOST_CHUNKS_AFTER_EXIT = 256;

/** Follows a running job by its files on the host, so a dropped connection loses and repeats nothing. */
export class Follower {
  private readonly startedAtMs = performance.now();
  private readonly streams = (['stdout', 'stderr'] as const).map((name) => ({
    name,
    offset: 0,
    decoder: new StringDecoder(),
  }));
  private isBehind = false;

  constructor(
    private readonly shell: Shell,
    private readonly jobFolder: string,
    private readonly onOutput: RunOptions['onOutput'],
  ) {}

  get elapsedMs(): number {
    return performance.now() - this.startedAtMs;
  }

  /** Gives nothing when the job is still running at the timeout, or at an abort. */
  async awaitExit(timeoutMs: number, signal?: AbortSignal): Promise<Exit | undefined> {
    for (;;) {
      const { elapsedMs } = this;
      const exit = await this.poll();
      if (exit || elapsedMs >= timeoutMs || signal?.aborted) return exit;
      // A long job is asked less often, which keeps the asking out of its measurement.
      const pauseMs = this.isBehind ? 0 : Math.min(elapsedMs / 8, timeoutMs - this.elapsedMs, LONGEST_PAUSE_MS);
      await sleep(Math.max(SHORTEST_PAUSE_MS, pauseMs), undefined, { signal }).catch(() => undefined);
    }
  }

  /** Passes on the rest of the output. */
  async drain(): Promise<void> {
    for (let chunks = 0; this.isBehind && chunks < MOST_CHUNKS_AFTER_EXIT; chunks++) await this.poll();
  }

  private async poll(): Promise<Exit | undefined> {
    const offsets = this.streams.map(({ offset }) => offset);
    const [result, ...chunks] = await this.shell.call([
      ['enter_folder'],
      ['follow_job', this.jobFolder, ...offsets, this.onOutput ? CHUNK_BYTES : 0],
    ]);
    this.streams.forEach((stream, index) => {
      stream.offset += chunks[index].length;
      const text = stream.decoder.write(chunks[index]);
      if (text !== '') this.onOutput?.(stream.name, text);
    });
    this.isBehind = chunks.some((chunk) => chunk.length === CHUNK_BYTES);
    return parseExit(String(result));
  }
}
