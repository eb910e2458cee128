import { randomUUID } from 'node:crypto';
import { basename } from 'node:path/posix';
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
import {
  CRLF_SYMPTOM,
  crlfHint,
  GRACE_SECONDS,
  HOLDS_NUL,
  NOT_STARTABLE_STATUS,
  namedLinesOf,
  ROTATE_LOG,
  STDERR_KEPT_CHARACTERS,
  TextUntil,
} from '../job-rules';
import { type Call, inParts, lineOf, quote, readLibrary } from './session';
import type { Shell } from './shell';

/** Its argument is the run's folder, where the file `logging` stays until the log is complete. */
const LOGGER = `${ROTATE_LOG}sonde_rotate "$1/stdout"; rm -f "$1/logging"; exec cat`;
const SUPERVISOR = `SONDE_LOGGER=${quote(LOGGER)}\n${readLibrary('memory-kills', 'supervisor')}`;
const KILLED: Exit = { exitStatus: KILLED_STATUS, isOutOfMemory: false };
const CHUNK_BYTES = 4 * 1024 * 1024;
const SHORTEST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 1000;
/** The end of the output may never come if the supervisor or a relay was killed, so the search for it is limited. */
const MOST_POLLS_AFTER_EXIT = 256;
/** /proc/uptime counts in hundredths of a second. */
const CLOCKS_AGREE_SECONDS = 0.025;

type Jobs = Pick<Host, 'run' | 'startService' | 'serviceState' | 'serviceOutput' | 'stop' | 'hasProcesses'>;

/** `hostVariables` are seen by every job. */
export function jobsOn(
  shell: Shell,
  hostVariables: Readonly<Record<string, string>>,
  withheldNames: readonly string[],
): Jobs {
  const start = async (job: Job, mode: 'run' | 'serve'): Promise<string> => {
    const runId = randomUUID();
    const script = supervisorOf({ ...job, env: { ...job.env, ...hostVariables } }, withheldNames);
    await shell.ask(['start_job', folderOf(job.id), runId, mode, script]);
    return runId;
  };
  return {
    async run(job, options = {}) {
      options.signal?.throwIfAborted();
      return await awaitResult(shell, job, await start(job, 'run'), options);
    },
    async startService(job) {
      await start(job, 'serve');
    },
    serviceState: (jobId) => serviceState(shell, jobId),
    async serviceOutput(jobId) {
      const [end, outputs] = await read(shell, ['print_log', folderOf(jobId), LOG_TAIL_BYTES], endOf(jobId, 'outputs'));
      const log = String(end);
      const mayBeCrlf = CRLF_SYMPTOM.test(log) && (await serviceState(shell, jobId)).exitStatus;
      return { log: mayBeCrlf ? log + (await lineEndHint(shell, log)) : log, outputs: namedLinesOf(outputs) };
    },
    stop: (jobId) => stop(shell, jobId),
    hasProcesses: async (jobId) => (await shell.ask(['processes_of', folderOf(jobId)]))[0] !== '',
  };
}

function folderOf(jobId: string): string {
  return `job-${checkedName(jobId)}`;
}

function supervisorOf({ command, env }: Job, withheldNames: readonly string[]): Buffer {
  const script = (body: string): Buffer => Buffer.from(`become_job() {\n${body}\n}\n${SUPERVISOR}`, 'latin1');
  if ([command, Object.values(env)].flat().some((text) => text.includes('\0'))) {
    return script(`echo 'sonde: ${HOLDS_NUL}.' >&2; exit ${NOT_STARTABLE_STATUS}`);
  }
  const unsets = withheldNames.map((name) => `${lineOf(['unset', name])}\n`).join('');
  const exports = lineOf(['export', ...Object.entries(env).map(([name, value]) => `${name}=${value}`)]);
  const program =
    typeof command === 'string' ? `"$SONDE_SHELL" $SONDE_STRICT -c ${quote(command)}` : command.map(quote).join(' ');
  return script(`${unsets}${exports}\nexec ${program}`);
}

async function stop(shell: Shell, jobId: string): Promise<void> {
  await shell.ask(['stop_job', folderOf(jobId), GRACE_SECONDS]);
}

function read(shell: Shell, ...calls: Call[]): Promise<readonly Buffer[]> {
  return shell.call([['enter_folder'], ...inParts(calls)]);
}

function endOf(jobId: string, file: 'outputs' | 'metrics'): Call {
  return ['print_end', folderOf(jobId), file, NAMED_LINES_BYTES];
}

/** A line for stderr if `evidence` names one of the study's scripts that has Windows line ends. Else empty. */
async function lineEndHint(shell: Shell, evidence: string): Promise<string> {
  const [listed] = await shell.ask(['list_crlf_scripts']);
  const script = listed.split('\n').find((path) => path !== '' && evidence.includes(basename(path)));
  return script ? crlfHint(script) : '';
}

async function serviceState(shell: Shell, jobId: string): Promise<ServiceState> {
  const [result, ownKill, survivors] = await shell.ask(['service_state', folderOf(jobId)]);
  if (survivors === undefined) return { isRunning: false };
  const exit = parseExit(result);
  const memory = ownKill !== '' || exit?.isOutOfMemory ? { isOutOfMemory: true } : {};
  if (!exit || (exit.exitStatus === 0 && survivors !== '')) return { isRunning: true, ...memory };
  return { isRunning: false, exitStatus: exit.exitStatus, ...memory };
}

async function awaitResult(shell: Shell, job: Job, runId: string, options: RunOptions): Promise<JobResult> {
  const { signal, timeoutMs = Number.POSITIVE_INFINITY, onOutput } = options;
  const follower = new Follower(shell, folderOf(job.id), `\0${runId}`, onOutput);
  let exit = await follower.awaitExit(timeoutMs, signal);
  // While the connection was down, nothing could stop the job at its timeout.
  const isLate = !exit || 1000 * (exit.wallSeconds ?? 0) > timeoutMs;
  if (isLate || signal?.aborted) await stop(shell, job.id);
  signal?.throwIfAborted();
  exit ??= (await follower.awaitExit(0)) ?? KILLED;
  const { exitStatus, isOutOfMemory, wallSeconds = follower.elapsedMs / 1000 } = exit;
  await follower.drain(exit);
  if (exitStatus !== 0 && CRLF_SYMPTOM.test(follower.stderrEnd)) {
    const hint = await lineEndHint(shell, [job.command, follower.stderrEnd].flat().join(' '));
    if (hint) onOutput?.('stderr', hint);
  }
  const [outputs, metrics] = (await read(shell, endOf(job.id, 'outputs'), endOf(job.id, 'metrics'))).map(namedLinesOf);
  const ending = isLate ? 'timeout' : isOutOfMemory ? 'out-of-memory' : 'exited';
  return { ending, exitStatus, wallSeconds, endedAtMs: follower.startedAtMs + 1000 * wallSeconds, outputs, metrics };
}

interface Stream {
  offset: number;
  readonly decoder: StringDecoder;
  readonly text: TextUntil;
}

/** Follows a running job by its files on the host, so a dropped connection loses and repeats nothing. */
class Follower {
  stderrEnd = '';
  readonly startedAtMs = performance.now();
  private readonly streams: readonly Stream[];
  private isBehind = false;

  constructor(
    private readonly shell: Shell,
    private readonly jobFolder: string,
    endOfOutput: string,
    private readonly onOutput: RunOptions['onOutput'],
  ) {
    this.streams = (['stdout', 'stderr'] as const).map((name) => ({
      offset: 0,
      decoder: new StringDecoder(),
      text: new TextUntil(endOfOutput, (text) => {
        if (name === 'stderr') this.stderrEnd = (this.stderrEnd + text).slice(-STDERR_KEPT_CHARACTERS);
        onOutput?.(name, text);
      }),
    }));
  }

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

  /** Passes on the rest of the output. A supervisor that timed the job has also marked where that ends. */
  async drain({ wallSeconds }: Exit): Promise<void> {
    const isMoreToCome = (): boolean =>
      this.streams.some(({ text }) => !text.hasEnded) && (this.isBehind || wallSeconds !== undefined);
    for (let polls = 0; this.onOutput && isMoreToCome() && polls < MOST_POLLS_AFTER_EXIT; polls++) {
      if (!this.isBehind) await sleep(SHORTEST_PAUSE_MS);
      await this.poll();
    }
    for (const { text } of this.streams) text.close();
  }

  private async poll(): Promise<Exit | undefined> {
    const offsets = this.streams.map(({ offset }) => offset);
    const mostBytes = this.onOutput ? CHUNK_BYTES : 0;
    const [result, ownKill, ...chunks] = await read(this.shell, ['follow_job', this.jobFolder, ...offsets, mostBytes]);
    this.streams.forEach((stream, index) => {
      stream.offset += chunks[index].length;
      stream.text.add(stream.decoder.write(chunks[index]));
    });
    this.isBehind = chunks.some((chunk) => chunk.length === CHUNK_BYTES);
    const exit = parseExit(String(result));
    // A pipeline or a server may lose a child and still exit with 0.
    return exit && ownKill.length > 0 ? { ...exit, isOutOfMemory: true } : exit;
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
  // These counts may be the whole machine's, so they explain only a failure.
  const isOutOfMemory = exitStatus !== 0 && killsAfter > killsBefore;
  if (endUptime === undefined) return { exitStatus, isOutOfMemory };
  // The time of day is finer, but it can be set, and some hosts give only its whole seconds.
  const fine = endedAt - startedAt;
  const steady = endUptime - startUptime;
  const wallSeconds = Math.abs(fine - steady) <= CLOCKS_AGREE_SECONDS ? fine : steady;
  return { exitStatus, isOutOfMemory, wallSeconds: Number(wallSeconds.toFixed(6)) };
}
