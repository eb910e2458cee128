import type { Host } from '../hosts/host';
import { type Attempt, jobIdOf } from './attempt';
import { faultOfExit, LaunchEnded, StepFault } from './faults';
import type { Records, StepRecord } from './journal';
import type { LaunchContext, Task } from './launch-context';
import { awaitReady } from './readiness';
import { maskedLog } from './service-logs';
import { lastLines } from './transcript';

/** Returns what the service had written to SONDE_OUTPUT by the time that it was ready. */
export async function startService({ context, task, host, job, transcript, signal }: Attempt): Promise<string> {
  await host.startService(job);
  const readOutput = async (): Promise<string> => {
    const { log, outputs } = await host.serviceOutput(job.id);
    transcript.write('stderr', maskedLog(log, context.secrets));
    return outputs;
  };
  try {
    await awaitReady(host, job, task.step.ready, signal);
  } catch (error) {
    if (error instanceof StepFault) await readOutput();
    throw error;
  }
  return readOutput();
}

/** The services that the step waits for, its own replica's among them. */
export function servicesBehind(context: LaunchContext, task: Task): Task[] {
  return context.tasksBefore(task).filter(({ step }) => step.isService);
}

/** Of the replicas that have run all their steps, so that no restore can be restarting them. */
export function settledServices(context: LaunchContext, records: Records): Task[] {
  const hasSucceeded = ({ name }: Task): boolean =>
    records.get(name)?.launch === context.launch.name && records.get(name)?.outputs !== undefined;
  return context.layout.replicas
    .map((replica) => context.tasksOf(replica))
    .flatMap((tasks) => (tasks.every(hasSucceeded) ? tasks.filter(({ step }) => step.isService) : []));
}

/** Ends the launch if one of the services is dead. */
export async function checkServices(
  context: LaunchContext,
  services: readonly Task[],
  records: Records,
): Promise<void> {
  await Promise.all(
    [...new Map(services.map((task) => [task.name, task])).values()].map(async (task) => {
      const host = await context.host(task.replica);
      const jobId = serviceJobId(task, records);
      const { isRunning, exitStatus, isOutOfMemory } = await host.serviceState(jobId);
      if (!isRunning) throw await serviceLost(context, host, task, jobId, faultOfExit(exitStatus, isOutOfMemory));
    }),
  );
}

export function serviceJobId(task: Task, records: Records): string {
  return jobIdOf(task, (records.get(task.name) as StepRecord).timeline.length);
}

/** A service that had started is gone. Deploying again may help, unless it said that the configuration cannot work. */
export async function serviceLost(
  context: LaunchContext,
  host: Host,
  task: Task,
  jobId: string,
  fault: StepFault,
): Promise<LaunchEnded> {
  const { log } = await host.serviceOutput(jobId);
  const failure = fault.describe(task.name, lastLines(maskedLog(log, context.secrets)), ' (a service, found dead)');
  return new LaunchEnded(
    fault.kind === 'infeasible'
      ? { status: 'infeasible', failure }
      : { status: 'failed', failure, relaunch: 'counted' },
  );
}
