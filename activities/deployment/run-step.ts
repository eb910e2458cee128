import type { Host } from '../hosts/host';
import { named } from '../study/source-changes';
import { type Attempt, type BegunAttempt, endJob, jobIdOf } from './attempt';
import { stepVariables } from './environment';
import { faultOfJob, LaunchEnded } from './faults';
import type { StepRecord } from './journal';
import type { LaunchContext, Task } from './launch-context';
import { listStep } from './ledger';
import { measure } from './measure';
import { restore, sharedService } from './restore';
import { checkServices, servicesBehind, startService } from './services';
import { type Product, settle } from './settle';
import { Transcript } from './transcript';

/** One attempt: end the orphans of the last, restore the step's snapshot or take it, run, and write down the result. */
export async function runStep(context: LaunchContext, task: Task, signal: AbortSignal): Promise<void> {
  const earlier = await context.journal.step(task.name);
  const isRetry = earlier?.launch === context.launch.name;
  // The worker was lost after the step had succeeded, and before it could say so.
  if (isRetry && earlier.outputs) return;

  const host = await context.host(task.replica);
  if (isRetry) await endOrphans(host, task, earlier);
  const isRestoring = isRetry && hasSnapshots(task) && (await host.hasSnapshot(task.step.id));
  if (isRestoring) await assertRestorable(context, task, earlier);

  const record = await beginAttempt(context, task, host, earlier, isRestoring);
  const { attempt, startedAtMs } = record.timeline[record.timeline.length - 1];
  const { studyId, deploymentId } = context.launch;
  const logKey = { studyId, deploymentId, step: task.name, attempt, startedAtMs };
  const transcript = new Transcript(context.deps.store, logKey, context.secrets);
  const begun = { context, task, host, record, transcript, signal };
  const result = await prepare(begun, isRestoring)
    .then(perform)
    .catch((error: unknown) => ({ error }));
  await settle(begun, result);
}

function hasSnapshots({ replica }: Task): boolean {
  return replica.component.snapshot !== false;
}

async function prepare(begun: BegunAttempt, isRestoring: boolean): Promise<Attempt> {
  const { context, task, host, record, transcript, signal } = begun;
  if (isRestoring) await restore(context, task, host, signal);
  else if (hasSnapshots(task)) await host.snapshot(task.step.id);
  const records = await context.journal.steps();
  await checkServices(context, servicesBehind(context, task), records);
  const id = jobIdOf(task, record.timeline.length);
  const job = { id, command: task.step.command, env: stepVariables(context, task, records) };
  await listStep(context, task, job, transcript.key);
  signal.throwIfAborted();
  return { ...begun, job, records };
}

async function perform(attempt: Attempt): Promise<Product> {
  const { task, host, job, transcript, signal } = attempt;
  if (task.step.isService) return { outputs: await startService(attempt) };
  if (task.step.measure) return measure(attempt);
  const result = await host.run(job, { signal, timeoutMs: task.step.timeoutMs, onOutput: transcript.write });
  const fault = faultOfJob(result, task.step);
  if (fault) throw fault;
  return { outputs: result.outputs };
}

/** An attempt that failed has ended its own processes; one that was interrupted may not have. */
async function endOrphans(host: Host, task: Task, { timeline }: StepRecord): Promise<void> {
  for (const { attempt, outcome } of timeline) {
    if (outcome === 'interrupted') await endJob(host, task, jobIdOf(task, attempt));
  }
}

/** The step's failures through all launches bound the free relaunches. After an error of the host, one is counted. */
async function assertRestorable(context: LaunchContext, task: Task, { timeline }: StepRecord): Promise<void> {
  const service = sharedService(context, task);
  if (!service) return;
  const trouble = await context.journal.lastTrouble(context.launch.name, task.name);
  if (trouble) {
    throw new LaunchEnded({ status: 'failed', failure: { message: trouble, isTransient: true }, relaunch: 'counted' });
  }
  const { attempts, transientAttempts } = task.step.retry;
  const mayGoOn = timeline.filter(({ outcome }) => outcome === 'failed').length < attempts + transientAttempts;
  const message = `${task.name} cannot run again by itself, since other replicas use the service ${service.name}.`;
  throw new LaunchEnded({
    status: 'failed',
    failure: { step: task.name, message },
    relaunch: mayGoOn ? 'free' : undefined,
  });
}

/** Whatever a step did, it says nothing if its files were written to meanwhile. The next launch gets copies of them. */
export async function requireSameFiles({
  launch,
  journal,
  sourceChanges,
  readsStudyFolder,
}: LaunchContext): Promise<void> {
  if (!readsStudyFolder) return;
  const changed = await sourceChanges.since(await journal.sourceStamps(launch.name));
  if (changed.length === 0) return;
  const failure = { message: `${named(changed)} changed during the deployment.`, isTransient: true };
  throw new LaunchEnded({ status: 'failed', failure, relaunch: 'free' });
}

/** Ports are chosen afresh, in case the last attempt failed because something else had taken one. */
async function beginAttempt(
  context: LaunchContext,
  { name, step }: Task,
  host: Host,
  earlier: StepRecord | undefined,
  restored: boolean,
): Promise<StepRecord> {
  const { timeline = [], failures = {} } = earlier ?? {};
  const ports = step.ports.length > 0 ? await host.freePorts(step.ports.length) : [];
  const now = Date.now();
  const entry = { step: name, attempt: timeline.length + 1, startedAtMs: now, endedAtMs: now, restored };
  const record: StepRecord = {
    timeline: [...timeline, { ...entry, outcome: 'interrupted' }],
    failures,
    launch: context.launch.name,
    ports: Object.fromEntries(step.ports.map((variable, index) => [variable, ports[index]])),
  };
  await context.journal.saveStep(name, record);
  return record;
}
