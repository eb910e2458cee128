import type { Host, Job } from '../hosts/host';
import type { Records, StepRecord } from './journal';
import type { LaunchContext, Task } from './launch-context';
import type { Transcript } from './transcript';

/** One attempt of one step, once the journal knows of it. */
export interface BegunAttempt {
  readonly context: LaunchContext;
  readonly task: Task;
  readonly host: Host;
  readonly record: StepRecord;
  readonly transcript: Transcript;
  readonly signal: AbortSignal;
}

/** An attempt that is ready to run. */
export interface Attempt extends BegunAttempt {
  readonly job: Job;
  readonly records: Records;
}

/** Each attempt is a job of its own, so that ending the orphans of one can never touch another. */
export function jobIdOf({ step }: Task, attempt: number): string {
  return `${step.id}.${attempt}`;
}

/** The job of a service's `ready: {run: …}`. */
export function probeIdOf(jobId: string): string {
  return `${jobId}.ready`;
}

export async function endJob(host: Host, { step }: Task, jobId: string): Promise<void> {
  if (step.ready?.kind === 'run') await host.stop(probeIdOf(jobId));
  await host.stop(jobId);
}
