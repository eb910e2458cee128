import { reasonOf } from '../../shared/deployment/known-failures';
import { hiddenFrom } from '../../shared/deployment/layers';
import { messageOf } from '../../shared/errors';
import type { TimelineEntry } from '../../shared/study/sample';
import { counted } from '../../shared/text/quantities';
import type { Host } from '../hosts/host';
import { pollLocally } from '../hosts/poll';
import { keepAttemptArtifacts } from './artifacts';
import { staleInput, stepVariables } from './environment';
import { CutOff, despiteLocks, errorOfJob, Fault, ScriptError } from './faults';
import type { StepRecord } from './journal';
import { type Attempt, jobIdOf, type LaunchContext, type Task } from './launch-context';
import { listStep } from './ledger';
import { measure } from './measure';
import { checkServices, endJob, restore, servicesBehind, sharedService, startService } from './services';
import { Transcript } from './transcript';

/** A script that fails with this is not to blame, so its failure is an error of the host. */
const FULL_DISK = /No space left on device/i;
/** As bash, dash and busybox put it. */
const UNSET_VARIABLE = /(\w+): (?:unbound variable|parameter not set)/;
/** A process that a step has just told to end gets this long before it counts as left running. */
const STRAGGLER_MS = 1000;

/** What a step that succeeded leaves for others. */
interface Product extends Pick<StepRecord, 'repeats' | 'isLingering'> {
  readonly outputs: string;
}

type Setting = Omit<Attempt, 'record' | 'transcript'>;

/** One attempt: end the orphans of the last, restore the step's snapshot or take it, run, and record the attempt. */
export async function runStep(context: LaunchContext, task: Task, signal: AbortSignal): Promise<void> {
  const earlier = await context.journal.step(task.name);
  const isRetry = earlier?.launch === context.launch.name;
  // The worker was lost after the step had succeeded, and before it could say so.
  if (isRetry && earlier.outputs) return;

  const host = await context.host(task.replica);
  if (isRetry && earlier.keptOutputs) return restartService({ context, task, host, signal }, earlier);
  await saveOwnLayer(context, task, host);
  if (isRetry) await endOrphans(host, task, earlier);
  const isRestoring = isRetry && hasSnapshots(task) && (await host.hasSnapshot(task.step.id));
  if (isRestoring) await requireRestorable(context, task);

  const attempt = await beginAttempt({ context, task, host, signal }, earlier, isRestoring);
  await runAttempt(attempt, async () => {
    if (isRestoring) await restore(attempt);
    else if (hasSnapshots(task)) await host.snapshot(task.step.id);
    return perform(attempt);
  });
}

/** Starts a kept service on the files that its host was rolled back to, with the ports that it had. It gets one try. */
async function restartService(setting: Setting, kept: StepRecord): Promise<void> {
  const { context, task } = setting;
  const doubt = (what: string): Fault => new Fault('kept-in-doubt', { message: `${task.name} ${what}.` });
  if (kept.timeline.length > 0) throw doubt('did not start again on the restored files');
  const attempt = await beginAttempt(setting, kept, true, kept);
  await runAttempt(attempt, async () => {
    const product = await perform(attempt);
    const records = await context.journal.steps();
    records.set(task.name, { ...attempt.record, outputs: context.secrets.seal(product.outputs) });
    const output = staleInput(context, task, records);
    if (output !== undefined) throw doubt(`started again with another "${output}" than a kept step was given`);
    return product;
  });
}

/** Nothing else can change a lone host, so its layers need no stages of their own. */
async function saveOwnLayer(context: LaunchContext, { replica, step }: Task, host: Host): Promise<void> {
  if (!context.launch.isLayered || context.layout.replicas.length > 1) return;
  const position = replica.component.steps.indexOf(step);
  if (position <= context.layers.lasting.length) await host.saveLayer(position);
}

async function runAttempt(attempt: Attempt, work: () => Promise<Product>): Promise<void> {
  const { context, task, signal } = attempt;
  const product = await work().catch((error: unknown) =>
    recordFailure(attempt, error).finally(() => signal.aborted || keepAttemptArtifacts(attempt)),
  );
  attempt.transcript.end();
  const changes = { ...product, outputs: context.secrets.seal(product.outputs), failures: {} };
  const endedAtMs = Date.now();
  if (!task.step.isService) await keepAttemptArtifacts(attempt);
  await despiteLocks(() => recordAttempt(attempt, { outcome: 'ok', endedAtMs }, changes), signal);
}

function hasSnapshots({ replica }: Task): boolean {
  return replica.component.snapshot !== false;
}

/** An attempt that failed has ended its own processes; one that was interrupted may not have. */
async function endOrphans(host: Host, task: Task, { timeline }: StepRecord): Promise<void> {
  for (const { attempt, outcome } of timeline) {
    if (outcome === 'interrupted') await endJob(host, task, jobIdOf(task, attempt));
  }
}

async function requireRestorable(context: LaunchContext, task: Task): Promise<void> {
  const service = sharedService(context, task);
  if (!service) return;
  const hostError = await context.journal.lastHostError(task.name);
  const message = `${task.name} cannot run again by itself, since other replicas use the service ${service.name}.`;
  throw new Fault(
    'cannot-restore',
    hostError ? { message: hostError, isTransient: true } : { step: task.name, message },
  );
}

/** Ports are chosen afresh, in case the last attempt failed because something else had taken one. */
async function beginAttempt(
  { context, task, host, signal }: Setting,
  earlier: StepRecord | undefined,
  restored: boolean,
  kept?: StepRecord,
): Promise<Attempt> {
  const { name, step } = task;
  const { timeline = [], failures = {} } = earlier ?? {};
  const ports = step.ports.length > 0 && !kept ? await host.freePorts(step.ports.length) : [];
  const entry = { step: name, attempt: timeline.length + 1, startedAtMs: Date.now() };
  const record: StepRecord = {
    timeline: [...timeline, { ...entry, endedAtMs: entry.startedAtMs, restored, outcome: 'interrupted' }],
    failures,
    launch: context.launch.name,
    keptOutputs: kept?.keptOutputs,
    ports: kept?.ports ?? Object.fromEntries(step.ports.map((variable, index) => [variable, ports[index]])),
  };
  await context.journal.saveStep(name, record);
  const { studyId, deploymentId } = context.launch;
  const transcript = new Transcript(context.deps.store, { studyId, deploymentId, ...entry }, context.secrets);
  return { context, task, host, signal, record, transcript };
}

async function perform(attempt: Attempt): Promise<Product> {
  const { context, task, host, record, transcript, signal } = attempt;
  const records = await context.journal.steps();
  await checkServices(context, servicesBehind(context, task), records);
  const id = jobIdOf(task, record.timeline.length);
  const job = { id, command: task.step.command, env: stepVariables(context, task, records) };
  await listStep(context, task, job, transcript.key);
  signal.throwIfAborted();

  if (task.step.isService) return { outputs: await startService(attempt, job) };
  if (task.step.measure) return measure({ ...attempt, job, records });
  const result = await host.run(job, { signal, timeoutMs: task.step.timeoutMs, onOutput: transcript.write });
  const error = errorOfJob(result, task.step);
  if (error) throw error;
  return { outputs: result.outputs, isLingering: (await isLingering(attempt, id)) || undefined };
}

/** Whether a step that could be kept has left processes running. */
async function isLingering({ context, task, host, signal }: Attempt, jobId: string): Promise<boolean> {
  if (!context.launch.isLayered || !context.layers.lasting.includes(task.node)) return false;
  return !(await pollLocally(async () => !(await host.hasProcesses(jobId)), STRAGGLER_MS, signal));
}

/** Says so when a script has stopped at a dimension that its `uses` hides. */
function usesHint({ context, task, transcript }: Attempt): string {
  const unset = UNSET_VARIABLE.exec(transcript.excerpt)?.[1] ?? '';
  return hiddenFrom(task.step, context.study).includes(unset) ? `, since "${unset}" is not in its "uses"` : '';
}

/** Throws the Fault that a script's error amounts to, and any other error as it is. */
async function recordFailure(attempt: Attempt, error: unknown): Promise<never> {
  const { context, task, host, record, transcript, signal } = attempt;
  if (!(error instanceof ScriptError) || signal.aborted) {
    transcript.end('was interrupted');
    const cause = error instanceof Fault ? error.message : `${task.name}: ${messageOf(error)}`;
    const reason = signal.aborted ? undefined : reasonOf(context.secrets.mask(cause));
    await recordAttempt(attempt, { outcome: 'interrupted', reason }).catch(() => undefined);
    throw error;
  }
  transcript.end(error.message);
  await endJob(host, task, jobIdOf(task, record.timeline.length));
  if (error instanceof CutOff) {
    const failure = error.describe(task.name, '');
    await recordAttempt(attempt, { outcome: 'interrupted', reason: failure.message });
    throw new Fault(error.kind, failure, error.boundSeconds);
  }
  const failed = {
    outcome: 'failed',
    reason: reasonOf(error.describe(task.name, transcript.excerpt).message),
  } as const;
  if (error.kind === 'error' && FULL_DISK.test(transcript.excerpt)) {
    await recordAttempt(attempt, failed);
    throw new Error(`the disk is full:\n${transcript.excerpt}`);
  }
  const count = (record.failures[error.kind] ?? 0) + 1;
  await recordAttempt(attempt, failed, { failures: { ...record.failures, [error.kind]: count } });
  const note = count > 1 ? `, after ${counted(record.timeline.length, 'attempt')}` : '';
  throw new Fault(error.kind, error.describe(task.name, transcript.excerpt, note + usesHint(attempt)));
}

async function recordAttempt(
  { context: { journal }, task, record, transcript }: Attempt,
  { endedAtMs = Date.now(), ...ending }: Pick<TimelineEntry, 'outcome' | 'reason'> & { readonly endedAtMs?: number },
  changes: Partial<StepRecord> = {},
): Promise<void> {
  await transcript.save();
  // A worker that was cut off from the server may finish long after another has taken the step over.
  const current = await journal.step(task.name);
  if (current?.timeline.length !== record.timeline.length) throw new Error('a later attempt has taken over');
  const ended = { ...record.timeline[record.timeline.length - 1], endedAtMs, ...ending };
  await journal.saveStep(task.name, { ...record, ...changes, timeline: record.timeline.with(-1, ended) });
}
