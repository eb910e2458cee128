import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { type Job, type JobResult, KILLED_STATUS, type RunOptions } from '../host';
import { NOT_STARTABLE_STATUS, STDERR_KEPT_CHARACTERS } from '../job-rules';
import type { HostFolder } from './folder';
import { lineEndHint, namedLinesIn } from './job-output';
import { outOfMemoryKills } from './limits';
import type { Meter } from './meter';
import { type Launcher, readUntil, type Supervisor, type WaitingJob, whyNotStartable } from './supervisor';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface RunContext {
  readonly host: HostFolder;
  readonly launcher: Launcher;
  readonly meter: Meter;
  readonly stop: () => Promise<void>;
}

type Exit = Pick<JobResult, 'exitStatus' | 'wallSeconds'>;

/** One run of a job, from its launch to the exit of its own process. */
export class JobRun {
  private readonly endOfOutput = randomUUID();
  private stderrEnd = '';

  constructor(
    private readonly job: Job,
    private readonly options: RunOptions,
    private readonly context: RunContext,
  ) {}

  async result(): Promise<JobResult> {
    this.options.signal?.throwIfAborted();
    const { launcher } = this.context;
    const prefix = launcher.newFilePrefix(this.job);
    const env = launcher.environmentOf(this.job, prefix);
    try {
      const outcome = await this.outcome(prefix);
      const hint = outcome.exitStatus !== 0 && lineEndHint({ command: this.job.command, stderr: this.stderrEnd, env });
      if (hint) this.emit('stderr', hint);
      return { ...outcome, outputs: namedLinesIn(env.SONDE_OUTPUT), metrics: namedLinesIn(env.SONDE_METRICS) };
    } finally {
      for (const file of [env.SONDE_OUTPUT, env.SONDE_METRICS]) rmSync(file, { force: true, recursive: true });
    }
  }

  private async outcome(prefix: string): Promise<Exit & Pick<JobResult, 'ending'>> {
    const { host, launcher } = this.context;
    const killsBefore = outOfMemoryKills(host.record.limits);
    try {
      const { isTimedOut, ...exit } = await this.follow(
        await launcher.launch(this.job, prefix, 'run', this.endOfOutput),
      );
      if (isTimedOut) return { ending: 'timeout', ...exit };
      // A pipeline or a server may lose a child and still exit with 0.
      const isOutOfMemory = outOfMemoryKills(host.record.limits) > killsBefore;
      return { ending: isOutOfMemory ? 'out-of-memory' : 'exited', ...exit };
    } catch (error) {
      const reason = whyNotStartable(error);
      if (!reason) throw error;
      this.emit('stderr', reason);
      return { ending: 'exited', exitStatus: NOT_STARTABLE_STATUS, wallSeconds: 0 };
    }
  }

  private async follow({ supervisor, own }: WaitingJob): Promise<Exit & { readonly isTimedOut: boolean }> {
    const { signal, timeoutMs = Number.POSITIVE_INFINITY } = this.options;
    const stopWatching = this.context.meter.watch(own.parentPid);
    try {
      signal?.throwIfAborted();
      const output = Promise.all([this.relay(supervisor, 'stdout'), this.relay(supervisor, 'stderr')]);
      const exit = timedExit(supervisor);
      const isInterrupted = !(await settlesInTime(exit, timeoutMs, signal));
      if (isInterrupted) await this.context.stop().finally(() => supervisor.wake());
      await Promise.all([exit, output]);
      signal?.throwIfAborted();
      return { ...(await exit), isTimedOut: isInterrupted };
    } finally {
      stopWatching();
      supervisor.release();
    }
  }

  private async relay({ child }: Supervisor, name: 'stdout' | 'stderr'): Promise<void> {
    const stream = child[name];
    if (stream) await readUntil(stream, `\0${this.endOfOutput}`, (text) => this.emit(name, text));
  }

  private emit(stream: 'stdout' | 'stderr', text: string): void {
    if (stream === 'stderr') this.stderrEnd = (this.stderrEnd + text).slice(-STDERR_KEPT_CHARACTERS);
    this.options.onOutput?.(stream, text);
  }
}

/**
 * Starts the command. The supervisor's own times do not depend on how busy the worker is, but only bash 5 gives them,
 * and they follow the calendar, so the worker's steady clock stands in when they are missing or impossible.
 */
async function timedExit(supervisor: Supervisor): Promise<Exit> {
  const startMs = performance.now();
  supervisor.letStart();
  const [startSeconds = Number.NaN] = (await supervisor.expect('started')) ?? [];
  const [exitStatus = KILLED_STATUS, endSeconds = Number.NaN] = (await supervisor.expect('exited')) ?? [];
  const outerSeconds = (performance.now() - startMs) / 1000;
  const innerSeconds = Number((endSeconds - startSeconds).toFixed(6));
  return { exitStatus, wallSeconds: innerSeconds > 0 && innerSeconds <= outerSeconds ? innerSeconds : outerSeconds };
}

/** False when the time passes or the signal aborts first. */
function settlesInTime(work: Promise<unknown>, timeoutMs: number, signal?: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const finish = (isInTime: boolean): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', giveUp);
      resolve(isInTime);
    };
    const giveUp = (): void => finish(false);
    // On a busy worker the timer can fire before an exit that came in time is read, so setImmediate lets that go first.
    const timer = timeoutMs > LONGEST_TIMER_MS ? undefined : setTimeout(() => setImmediate(giveUp), timeoutMs);
    signal?.addEventListener('abort', giveUp);
    work.then(() => finish(true), giveUp);
  });
}
