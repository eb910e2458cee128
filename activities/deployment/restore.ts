import type { Host } from '../hosts/host';
import { endJob } from './attempt';
import { stepVariables } from './environment';
import { StepFault } from './faults';
import type { Records, StepRecord } from './journal';
import type { LaunchContext, Task } from './launch-context';
import { awaitReady } from './readiness';
import { serviceJobId, serviceLost } from './services';

/**
 * A service of the step's replica that another replica may be using, and that a restore therefore must not stop.
 * It is judged from the graph, not from what has started so far, so that no user can slip in meanwhile.
 */
export function sharedService(context: LaunchContext, task: Task): Task | undefined {
  const services = ownServices(context, task);
  if (services.length === 0) return undefined;
  const used = new Set(
    [...context.layout.stages.values()]
      .flatMap((stage) => context.tasksIn(stage).find(({ replica }) => replica !== task.replica) ?? [])
      .map((other) => context.tasksBefore(other).map(({ name }) => name))
      .flatMap((before) => (before.includes(task.name) ? [] : before)),
  );
  return services.find(({ name }) => used.has(name));
}

/** Gives the step the files that it first saw. The replica's services are stopped meanwhile. */
export async function restore(context: LaunchContext, task: Task, host: Host, signal: AbortSignal): Promise<void> {
  const services = ownServices(context, task);
  const records = await context.journal.steps();
  for (const service of services.toReversed()) await endJob(host, service, serviceJobId(service, records));
  await host.restore(task.step.id);
  for (const service of services) await restart(context, service, host, records, signal);
}

async function restart(
  context: LaunchContext,
  task: Task,
  host: Host,
  records: Records,
  signal: AbortSignal,
): Promise<void> {
  const job = {
    id: serviceJobId(task, records),
    command: task.step.command,
    env: stepVariables(context, task, records),
  };
  await host.startService(job);
  try {
    await awaitReady(host, job, task.step.ready, signal);
  } catch (error) {
    throw error instanceof StepFault ? await serviceLost(context, host, task, job.id, error) : error;
  }
  // Its outputs may be new: a process id, or a port that it chose.
  const outputs = context.secrets.seal((await host.serviceOutput(job.id)).outputs);
  const record = { ...(records.get(task.name) as StepRecord), outputs };
  records.set(task.name, record);
  await context.journal.saveStep(task.name, record);
}

function ownServices(context: LaunchContext, task: Task): Task[] {
  const tasks = context.tasksOf(task.replica);
  return tasks
    .slice(
      0,
      tasks.findIndex(({ name }) => name === task.name),
    )
    .filter(({ step }) => step.isService);
}
