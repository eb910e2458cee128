import { setTimeout as sleep } from 'node:timers/promises';
import pRetry, { AbortError } from 'p-retry';
import type { Readiness } from '../../shared/study/study';
import { formatSeconds } from '../../shared/text/quantities';
import type { Host, Job } from '../hosts/host';
import { keepBeforeRestore } from './artifacts';
import { stepVariables } from './environment';
import { errorOfExit, Fault, ScriptError } from './faults';
import type { StepRecord, StepRecords } from './journal';
import { type Attempt, jobIdOf, type LaunchContext, type Task } from './launch-context';
import { lastLines, maskedLog } from './transcript';

/** Most services are up at once, and one that is not should not be asked all the time. */
const POLLING = { retries: Number.POSITIVE_INFINITY, minTimeout: 20, factor: 1.5, maxTimeout: 500 };

/** Returns what the service had written to SONDE_OUTPUT by the time that it was ready. */
export async function startService({ context, task, host, transcript, signal }: Attempt, job: Job): Promise<string> {
  await host.startService(job);
  const readOutput = async (): Promise<string> => {
    const { log, outputs } = await host.serviceOutput(job.id);
    transcript.write('stderr', maskedLog(log, context.secrets));
    return outputs;
  };
  try {
    await untilReady(host, job, task.step.ready, signal);
  } catch (error) {
    if (error instanceof ScriptError) await readOutput();
    throw error;
  }
  return readOutput();
}

/** Ends the job of a step, and that of its `ready: {run: …}`. */
export async function endJob(host: Host, { step }: Task, jobId: string): Promise<void> {
  if (step.ready?.kind === 'run') await host.stop(`${jobId}.ready`);
  await host.stop(jobId);
}

/** Gives the step the files that it first saw. The replica's services are stopped meanwhile. */
export async function restore(attempt: Attempt): Promise<void> {
  const { context, task, host, signal } = attempt;
  const services = ownServices(context, task);
  const records = await context.journal.steps();
  for (const service of services.toReversed()) await endJob(host, service, serviceJobId(service, records));
  await keepBeforeRestore(attempt, services);
  await host.restore(task.step.id);
  for (const service of services) {
    const { command, ready } = service.step;
    const job = { id: serviceJobId(service, records), command, env: stepVariables(context, service, records) };
    await host.startService(job);
    await untilReady(host, job, ready, signal).catch(async (error: unknown) => {
      throw error instanceof ScriptError ? await faultOfDeadService(context, service, job.id, error) : error;
    });
    // Its outputs may be new: a process id, or a port that it chose.
    const outputs = context.secrets.seal((await host.serviceOutput(job.id)).outputs);
    const record = { ...(records.get(service.name) as StepRecord), outputs };
    records.set(service.name, record);
    await context.journal.saveStep(service.name, record);
  }
}

/**
 * A service of the step's replica that another replica may be using, and that a restore therefore must not stop.
 * It is judged from the graph, not from what has started so far, so that no user can slip in meanwhile.
 */
export function sharedService(context: LaunchContext, task: Task): Task | undefined {
  const services = ownServices(context, task);
  if (services.length === 0) return undefined;
  const used = new Set(
    [...context.layout.graph.values()]
      .flatMap((node) => context.tasksIn(node).find(({ replica }) => replica !== task.replica) ?? [])
      .map((other) => context.tasksBefore(other).map(({ name }) => name))
      .flatMap((before) => (before.includes(task.name) ? [] : before)),
  );
  return services.find(({ name }) => used.has(name));
}

/** The services that the step waits for, its own replica's among them. */
export function servicesBehind(context: LaunchContext, task: Task): Task[] {
  return context.tasksBefore(task).filter(({ step }) => step.isService);
}

/** Of the replicas that have run all their steps, so that no restore can be restarting them. */
export function servicesOfFinishedReplicas(context: LaunchContext, records: StepRecords): Task[] {
  const hasSucceeded = ({ name }: Task): boolean =>
    records.get(name)?.launch === context.launch.name && records.get(name)?.outputs !== undefined;
  return context.layout.replicas
    .map((replica) => context.tasksOf(replica))
    .flatMap((tasks) => (tasks.every(hasSucceeded) ? tasks.filter(({ step }) => step.isService) : []));
}

/** Throws a Fault if one of the services is dead. */
export async function checkServices(
  context: LaunchContext,
  services: readonly Task[],
  records: StepRecords,
): Promise<void> {
  await Promise.all(
    [...new Map(services.map((task) => [task.name, task])).values()].map(async (task) => {
      const jobId = serviceJobId(task, records);
      const { isRunning, exitStatus, isOutOfMemory } = await (await context.host(task.replica)).serviceState(jobId);
      if (isRunning && !isOutOfMemory) return;
      throw await faultOfDeadService(context, task, jobId, errorOfExit(exitStatus, isOutOfMemory));
    }),
  );
}

function ownServices(context: LaunchContext, task: Task): Task[] {
  const position = task.replica.component.steps.indexOf(task.step);
  return context.tasksOf(task.replica).filter(({ step }, index) => index < position && step.isService);
}

function serviceJobId(task: Task, records: StepRecords): string {
  return jobIdOf(task, (records.get(task.name) as StepRecord).timeline.length);
}

async function faultOfDeadService(
  context: LaunchContext,
  task: Task,
  jobId: string,
  error: ScriptError,
): Promise<Fault> {
  const { log } = await (await context.host(task.replica)).serviceOutput(jobId);
  const note = error.kind === 'infeasible' && !error.exitStatus ? ' (a service)' : ' (a service, found dead)';
  const failure = error.describe(task.name, lastLines(maskedLog(log, context.secrets)), note);
  return new Fault(error.kind === 'infeasible' ? 'infeasible' : 'service-died', failure);
}

/** Throws a ScriptError as soon as the service dies, or when its time is up. */
async function untilReady(host: Host, job: Job, ready: Readiness | undefined, signal: AbortSignal): Promise<void> {
  if (!ready) return;
  const decided = new AbortController();
  const until = AbortSignal.any([signal, decided.signal]);
  const poll = (isDone: () => Promise<boolean>): Promise<void> =>
    pRetry(
      async () => {
        if (!(await isDone().catch((error: Error) => Promise.reject(new AbortError(error)))))
          throw new Error('not yet');
      },
      { ...POLLING, signal: until },
    );
  // These race, since a probe that hangs must not hide the death of the service.
  const watches = [
    poll(() => isReady(host, job, ready, until)),
    poll(() => requireRunning(host, job).then(() => false)),
    sleep(ready.timeoutMs, undefined, { signal: until }).then(() => {
      throw new ScriptError('error', `was not ready within ${formatSeconds(ready.timeoutMs / 1000)}`);
    }),
  ];
  try {
    await Promise.race(watches);
  } finally {
    decided.abort();
    await Promise.allSettled(watches);
  }
  // Something else may have answered on its port.
  await requireRunning(host, job);
}

async function requireRunning(host: Host, job: Job): Promise<void> {
  const { isRunning, exitStatus, isOutOfMemory } = await host.serviceState(job.id);
  if (isRunning && !isOutOfMemory) return;
  const { kind, message } = errorOfExit(exitStatus, isOutOfMemory);
  throw new ScriptError(kind, `${message} before it was ready`, exitStatus);
}

async function isReady(host: Host, job: Job, ready: Readiness, signal: AbortSignal): Promise<boolean> {
  if (ready.kind === 'run') {
    const { exitStatus } = await host.run({ id: `${job.id}.ready`, command: ready.command, env: job.env }, { signal });
    return exitStatus === 0;
  }
  const port = typeof ready.port === 'string' ? Number(job.env[ready.port]) : ready.port;
  if (ready.kind === 'port') return host.isListening(port as number);
  if (port === undefined) return host.answersHttp(ready.url);
  // A service may listen on only one of the two.
  for (const address of new Set(['127.0.0.1', host.address])) {
    const name = address.includes(':') ? `[${address}]` : address;
    if (await host.answersHttp(`http://${name}:${port}${ready.url}`)) return true;
  }
  return false;
}
