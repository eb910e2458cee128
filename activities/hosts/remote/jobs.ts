import { randomUUID } from 'node:crypto';
import { checkedName, KILLED_STATUS, LOG_TAIL_BYTES, NAMED_LINES_BYTES } from '../conventions';
import type { Host, Job, JobResult, RunOptions, ServiceState } from '../host';
import { Follower } from './follower';
import { type Exit, parseExit } from './job-result';
import { SUPERVISOR } from './library/jobs';
import type { Shell } from './shell';
import { type Call, inParts, lineOf, quote } from './words';

const GRACE_SECONDS = 5;
const KILLED: Exit = { exitStatus: KILLED_STATUS, isOutOfMemory: false };

type Jobs = Pick<Host, 'run' | 'startService' | 'serviceState' | 'serviceOutput' | 'stop'>;

/** `hostVariables` are seen by every job. */
export function jobsOn(shell: Shell, hostVariables: Readonly<Record<string, string>>): Jobs {
  const start = async (job: Job, stderrFile: 'stdout' | 'stderr'): Promise<void> => {
    const script = supervisorOf({ ...job, env: { ...job.env, ...hostVariables } });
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
  };
}

function folderOf(jobId: string): string {
  return `job-${checkedName(jobId)}`;
}

function supervisorOf({ command, env }: Job): Buffer {
  const exports = lineOf(['export', ...Object.entries(env).map(([name, value]) => `${name}=${value}`)]);
  const program =
    typeof command === 'string' ? `"$SONDE_SHELL" $SONDE_STRICT -c ${quote(command)}` : command.map(quote).join(' ');
  return Buffer.from(`become_job() {\n${exports}\nexec ${program}\n}\n${SUPERVISOR}\nsupervise "$@"; exit\n`, 'latin1');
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
