import type { Host } from '../hosts/host';
import { type Attempt, endJob, jobIdOf } from './attempt';
import { stepVariables } from './environment';
import { faultOfJob, LaunchEnded, StepFault } from './faults';
import type { StepRecord } from './journal';
import { listStep } from './ledger';
import { measure } from './measure';
import { restore, sharedService } from './restore';
import { checkServices, servicesBehind, startService } from './services';
import { type Product, settleFault, settleSuccess } from './settle';
import type { Site, Task } from './site';
import { Transcript } from './transcript';

/** One attempt: end the orphans of the last, restore the step's snapshot or take it, run, and write down the result. */
export async function runStep(site: Site, task: Task, signal: AbortSignal): Promise<void> {
  const earlier = await site.journal.step(task.name);
  const isRetry = earlier?.launch === site.launch.name;
  // The worker was lost after the step had succeeded, and before it could say so.
  if (isRetry && earlier.outputs) return;

  const host = await site.host(task.replica);
  if (isRetry) await endOrphans(host, task, earlier);
  const hasSnapshots = task.replica.component.snapshot !== false;
  const isRestoring = hasSnapshots && isRetry && (await host.hasSnapshot(task.step.id));
  if (isRestoring) assertRestorable(site, task);

  const record = await beginAttempt(site, task, host, earlier, isRestoring);
  const { attempt, startedAtMs } = record.timeline[record.timeline.length - 1];
  const { studyId, deploymentId } = site.launch;
  const logKey = { studyId, deploymentId, step: task.name, attempt, startedAtMs };
  const transcript = new Transcript(site.deps.store, logKey, site.secrets);
  const jobId = jobIdOf(task, attempt);
  let product: Product;
  try {
    if (isRestoring) await restore(site, task, host, signal);
    else if (hasSnapshots) await host.snapshot(task.step.id);
    const records = await site.journal.steps();
    await checkServices(site, servicesBehind(site, task), records);
    const job = { id: jobId, command: task.step.command, env: stepVariables(site, task, records) };
    await listStep(site, task, job, logKey);
    signal.throwIfAborted();
    product = await perform({ site, task, host, job, records, transcript, signal });
  } catch (error) {
    const fault = error instanceof StepFault && !signal.aborted ? error : undefined;
    await transcript.close(fault?.message ?? 'was interrupted');
    if (!fault) throw error;
    await endJob(host, task, jobId);
    throw await settleFault(site, task, record, fault, transcript.excerpt);
  }
  await transcript.close();
  await settleSuccess(site, task, record, product);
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

/** The relaunch is free because the step's own limits, which count through all launches, bound it. */
function assertRestorable(site: Site, task: Task): void {
  const service = sharedService(site, task);
  if (!service) return;
  const message = `${task.name} cannot run again by itself, since other replicas use the service ${service.name}.`;
  throw new LaunchEnded({ status: 'failed', failure: { step: task.name, message }, relaunch: 'free' });
}

/** Ports are chosen afresh, in case the last attempt failed because something else had taken one. */
async function beginAttempt(
  site: Site,
  { name, step }: Task,
  host: Host,
  earlier: StepRecord | undefined,
  restored: boolean,
): Promise<StepRecord> {
  const { timeline = [], failures = { error: 0, transient: 0 } } = earlier ?? {};
  const ports = step.ports.length > 0 ? await host.freePorts(step.ports.length) : [];
  const now = Date.now();
  const entry = { step: name, attempt: timeline.length + 1, startedAtMs: now, endedAtMs: now, restored };
  const record: StepRecord = {
    timeline: [...timeline, { ...entry, outcome: 'interrupted' }],
    failures,
    launch: site.launch.name,
    ports: Object.fromEntries(step.ports.map((variable, index) => [variable, ports[index]])),
  };
  await site.journal.saveStep(name, record);
  return record;
}
