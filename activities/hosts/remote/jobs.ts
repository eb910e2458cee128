import { randomUUID } from 'node:crypto';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  checkedName,
  type Host,
  type Job,
  type JobResult,
  KILLED_STATUS,
  LOG_TAIL_BYTES,
  NAMED_LINES_BYTES,
  type RunOptions,
  type ServiceState,
} from '../host';
import { type Call, inParts, lineOf, quote, readLibrary } from './session';
import type { Shell } from './shell';

const SUPERVISOR = readLibrary('memory-kills', 'supervisor');
export const GRACE_SECONDS = 5;
const KILLED: Exit = { exitStatus: KILLED_STATUS, isOutOfMemory: false };
const CHUNK_BYTES = 4 * 1024 * 1024;
const SHORTEST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 1000;
/** This is limited because what a job left running may print for ever. */
const MOST_CHUNKS_AFTER_EXIT = 256;
/** /proc/uptime counts in hundredths of a second. */
const CLOCKS_AGREE_SECONDS = 0.025;

type Jobs = Pick<Host, 'run' | 'startService' | 'serviceState' | 'serviceOutput' | 'stop' | 'hasProcesses'>;

/** `hostVariables` are seen by every job. */
export function jobsOn(
  shell: Shell,
  hostVariables: Readonly<Record<string, string>>,
  withheldNames: readonly string[],
): Jobs {
  const start = async (job: Job, stderrFile: 'stdout' | 'stderr'): Promise<void> => {
    const script = supervisorOf({ ...job, env: { ...job.env, ...hostVariables } }, withheldNames);
    await shell.ask(['start_job', folderOf(job.id), randomUUID(), stderrFile, script]);
  };
  return {
    async run(job, options = {}) {
      options.signal?.throwIfAborted();
      await start(job, 'stderr');
      return await awaitResult(shell, job.id, options);
    },
    startService: (job) => start(job, 'stdout'),
    serviceState: (jobId) => serviceState(shell, jobId),
    async serviceOutput(jobId) {
      const [log, outputs] = await readEnds(shell, jobId, { stdout: LOG_TAIL_BYTES, outputs: NAMED_LINES_BYTES });
      return { log, outputs };
    },
    stop: (jobId) => stop(shell, jobId),
    hasProcesses: async (jobId) => (await shell.ask(['processes_of', folderOf(jobId)]))[0] !== '',
  };
}

function folderOf(jobId: string): string {
  return `job-${checkedName(jobId)}`;
}

function supervisorOf({ command, env }: Job, withheldNames: readonly string[]): Buffer {
  const unsets = withheldNames.map((name) => `${lineOf(['unset', name])}\n`).join('');
  const exports = lineOf(['export', ...Object.entries(env).map(([name, value]) => `${name}=${value}`)]);
  const program =
    typeof command === 'string' ? `"$SONDE_SHELL" $SONDE_STRICT -c ${quote(command)}` : command.map(quote).join(' ');
  return Buffer.from(`become_job() {\n${unsets}${exports}\nexec ${program}\n}\n${SUPERVISOR}`, 'latin1');
}

async function stop(shell: Shell, jobId: string): Promise<void> {
  await shell.ask(['stop_job', folderOf(jobId), GRACE_SECONDS]);
}

async function readEnds(shell: Shell, jobId: string, mostBytesByFile: Record<string, number>): Promise<string[]> {
  const calls = Object.entries(mostBytesByFile).map(
    ([file, bytes]): Call => ['print_end', folderOf(jobId), file, bytes],
  );
  return (await shell.call([['enter_folder'], ...inParts(calls)])).map(String);
}

async function serviceState(shell: Shell, jobId: string): Promise<ServiceState> {
  const [result, survivors] = await shell.ask(['service_state', folderOf(jobId)]);
  if (survivors === undefined) return { isRunning: false };
  const exit = parseExit(result);
  if (!exit) return { isRunning: true };
  const { exitStatus, isOutOfMemory } = exit;
  if (exitStatus === 0 && survivors !== '') return { isRunning: true };
  return { isRunning: false, exitStatus, ...(isOutOfMemory && { isOutOfMemory }) };
}

async function awaitResult(shell: Shell, jobId: string, options: RunOptions): Promise<JobResult> {
  const { signal, timeoutMs = Number.POSITIVE_INFINITY, onOutput } = options;
  const follower = new Follower(shell, folderOf(jobId), onOutput);
  let exit = await follower.awaitExit(timeoutMs, signal);
  // While the connection was down, nothing could stop the job at its timeout.
  const isLate = !exit || 1000 * (exit.wallSeconds ?? 0) > timeoutMs;
  if (isLate || signal?.aborted) await stop(shell, jobId);
  signal?.throwIfAborted();
  exit ??= (await follower.awaitExit(0)) ?? KILLED;
  await follower.drain();
  const [outputs, metrics] = await readEnds(shell, jobId, { outputs: NAMED_LINES_BYTES, metrics: NAMED_LINES_BYTES });
  const { exitStatus, isOutOfMemory, wallSeconds = follower.elapsedMs / 1000 } = exit;
  const ending = isLate ? 'timeout' : isOutOfMemory ? 'out-of-memory' : 'exited';
  return { ending, exitStatus, wallSeconds, outputs, metrics };
}

/** Follows a running job by its files on the host, so a dropped connection loses and repeats nothing. */
class Follower {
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

/** How a job's own process ended. */
interface Exit {
  readonly exitStatus: number;
  readonly isOutOfMemory: boolean;
  /** Missing when the supervisor was killed along with the job. */
  readonly wallSeconds?: number;
}

/** Reads what `print_result` printed: nothing while the job runs. */
export function parseExit(printed: string): Exit | undefined {
  if (printed.trim() === '') return undefined;
  const fields = printed.trim().replaceAll(',', '.').split(' ').map(Number);
  const [killsBefore, exitStatus, killsAfter, startedAt, startUptime, endedAt, endUptime] = fields;
  const isOutOfMemory = exitStatus !== 0 && killsAfter > killsBefore;
  if (endUptime === undefined) return { exitStatus, isOutOfMemory };
  // The time of day is finer, but it can be set, and some hosts give only its whole seconds.
  const fine = endedAt - startedAt;
  const steady = endUptime - startUptime;
  const wallSeconds = Math.abs(fine - steady) <= CLOCKS_AGREE_SECONDS ? fine : steady;
  return { exitStatus, isOutOfMemory, wallSeconds: Number(wallSeconds.toFixed(6)) };
}
