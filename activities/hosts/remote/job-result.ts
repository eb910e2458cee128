/** How a job's own process ended. */
export interface Exit {
  readonly exitStatus: number;
  readonly isOutOfMemory: boolean;
  /** Missing when the supervisor was killed along with the job. */
  readonly wallSeconds?: number;
}

/** /proc/uptime counts in hundredths of a second. */
const CLOCKS_AGREE_SECONDS = 0.025;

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
