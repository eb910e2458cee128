import type { DeploymentOrder, Launch, WorkerAddress } from '../../shared/deployment/launch';
import { changedBetween, hostsKey } from '../../shared/deployment/layers';
import { layOut, type StepNode } from '../../shared/study/layout';
import type { Warning } from '../../shared/study/warnings';
import { counted } from '../../shared/text/quantities';
import type { Dependencies } from '../context/dependencies';
import type { Store } from '../store/store';
import { artifactOrder, keepArtifacts } from './artifacts';
import type { StepRecord } from './journal';
import { jobIdOf, type LaunchContext } from './launch-context';
import type { Undo } from './ledger';
import { endJob } from './services';
import { destroyResources, readServiceLogs } from './teardown';

// Kept hosts are always in the ledger under one deployment: the one that is using them, or else the last that did.

/** These keys are part of the store's format. A deployment owns the first, and its study the others. */
const KEPT_HOSTS = 'kept-hosts';
const DOUBTS = 'kept-hosts/doubts/';
const LINGERING = 'kept-hosts/lingering/';

/** What a deployment that has ended leaves for the next one on its hosts. */
export interface KeptHosts {
  readonly launch: Launch;
  readonly worker?: WorkerAddress;
  /** Of the tasks that can be kept, by name. Their outputs are sealed. */
  readonly records: Readonly<Record<string, StepRecord>>;
  readonly sourceStamps?: Record<string, string>;
}

export function keptHostsOf({ documents }: Store, deploymentId: string): Promise<KeptHosts | undefined> {
  return documents.get(deploymentId, KEPT_HOSTS);
}

/** From now on no deployment can take the hosts over, and `cleanup` may destroy them. */
export function forgetKeptHosts({ documents }: Store, deploymentId: string): Promise<void> {
  return documents.remove(deploymentId, KEPT_HOSTS);
}

/** Ends and undoes the steps that always run, and notes down the others for the next deployment. */
export async function keepHosts(
  context: LaunchContext,
  worker: WorkerAddress | undefined,
  signal: AbortSignal,
): Promise<void> {
  const { deps, launch, journal, layers } = context;
  // An infeasible launch may have hosts that were never made, or have died.
  await Promise.all(context.layout.replicas.map((replica) => context.host(replica)));
  await quieten(context, signal);
  const all = await journal.steps();
  const records: Record<string, StepRecord> = {};
  for (const { name, node } of layers.lasting.flatMap((each) => context.tasksIn(each))) {
    const record = all.get(name);
    if (record?.launch !== launch.name || !record.outputs) continue;
    if (record.isLingering) await deps.store.documents.put(launch.studyId, LINGERING + node.name, true);
    else records[name] = record;
  }
  const kept: KeptHosts = { launch, worker, records, sourceStamps: await journal.sourceStamps() };
  await deps.store.documents.put(launch.deploymentId, KEPT_HOSTS, kept);
}

/** Ends the hosts' processes, and saves the logs and artifacts of their services with this deployment. */
async function quieten(context: LaunchContext, signal: AbortSignal): Promise<void> {
  const { deps, launch, journal, layers, layout, secrets } = context;
  const lasting = layers.lasting.flatMap((node) => context.tasksIn(node));
  // The teardown of a kept step runs later, and may need the services under it. So then those stay up.
  const staying = lasting.some(({ step }) => step.teardown) ? lasting : [];
  const names = staying.map(({ name }) => name);
  await undoAllBut(context, names, signal);
  const records = await journal.steps();
  for (const task of layout.replicas.flatMap((replica) => context.tasksOf(replica))) {
    const attempts = records.get(task.name)?.timeline.length;
    if (!attempts) continue;
    const host = await context.host(task.replica);
    if (!names.includes(task.name)) await endJob(host, task, jobIdOf(task, attempts));
    else if (task.step.isService)
      await keepArtifacts(deps.store, host, artifactOrder(context, task, attempts), secrets, signal);
  }
  for (const log of await readServiceLogs(deps, launch.deploymentId)) await deps.store.logs.put(log);
}

/**
 * Starts the journal of a launch on kept hosts with the steps that need not run again, and returns those.
 * Undefined when the hosts do not suit its configuration.
 */
export async function inheritSteps(context: LaunchContext, kept: KeptHosts): Promise<StepNode[] | undefined> {
  const { study, layout, layers, launch, journal } = context;
  const before = kept.launch.configuration;
  const changed = changedBetween(before, launch.configuration);
  const hasSameHosts =
    hostsKey(study, layOut(study.components, before), before) === hostsKey(study, layout, launch.configuration);
  if (!hasSameHosts || !layers.survive(changed)) return undefined;
  const steps = layers.keptAfter(changed, (node) => context.tasksIn(node).some(({ name }) => !kept.records[name]));
  for (const { name, step } of steps.flatMap((node) => context.tasksIn(node))) {
    const { ports, outputs } = kept.records[name];
    const record = { timeline: [], failures: {}, launch: launch.name, ports, keptOutputs: outputs };
    await journal.saveStep(name, step.isService ? record : { ...record, outputs });
  }
  if (kept.sourceStamps) await journal.saveSourceStamps(kept.sourceStamps);
  return steps;
}

/** Undoes the steps that must run again, and gives each host the files that it had before the first of them. */
export async function rollBackHosts(context: LaunchContext, signal: AbortSignal): Promise<void> {
  const { journal, layers, layout } = context;
  const records = await journal.steps();
  await undoAllBut(context, [...records.keys()], signal);
  const kept = layers.lasting.filter((node) => records.has(context.tasksIn(node)[0].name));
  const rollbacks = layout.replicas.map(async (replica) => {
    const ports = context.tasksOf(replica).flatMap(({ name }) => Object.values(records.get(name)?.ports ?? {}));
    await (await context.host(replica)).rollBack(layers.layerAfter(replica.component.name, kept), ports);
  });
  // Teardown must not start while a host is still being rolled back.
  await Promise.allSettled(rollbacks);
  await Promise.all(rollbacks);
}

/** Runs the teardowns and stops the services of all other tasks, newest first. */
async function undoAllBut(
  { deps, launch }: LaunchContext,
  tasks: readonly string[],
  signal: AbortSignal,
): Promise<void> {
  const entries = await deps.store.ledger.list<Undo>({ deploymentId: launch.deploymentId });
  if (entries.length === 0) throw new Error('they have been destroyed.');
  const staying = entries.filter(({ undo }) => undo.kind === 'host' || tasks.includes(undo.log.step));
  if (staying.length === entries.length) return;
  const skipped = staying.map(({ resource }) => resource);
  const { leaks, handover } = await destroyResources(deps, launch.deploymentId, skipped, signal);
  const [leak] = [...leaks, ...(handover?.leaksIfAway ?? [])];
  if (leak) throw new Error(`${leak.resource} could not be undone: ${leak.reason}`);
}

/** Notes why a deployment left its kept hosts for fresh ones. */
export function noteDoubt(
  { store }: Dependencies,
  { studyId, deploymentId }: DeploymentOrder,
  reason: string,
): Promise<void> {
  return store.documents.put(studyId, DOUBTS + deploymentId, reason.split('\n')[0].replace(/[.:]$/, ''));
}

/** About what kept the study from saving the time that `uses` promises. */
export async function keptHostWarnings({ documents, samples }: Store, studyId: string): Promise<Warning[]> {
  const lingering = [...(await documents.list(studyId, LINGERING)).keys()].map((key) => ({
    kind: 'not-kept',
    message: `${key.slice(LINGERING.length)} left processes running, which a rollback cannot bring back, so it was not kept. Start them in a "service" step.`,
  }));
  const doubts = await documents.list<string>(studyId, DOUBTS);
  const passed = doubts.size > 0 ? (await samples.list(studyId)).filter(({ status }) => status === 'ok') : [];
  const reasons = passed.flatMap(({ deploymentId }) => doubts.get(DOUBTS + deploymentId) ?? []);
  // Once may be an accident.
  if (reasons.length < 2) return lingering;
  const message = `${counted(reasons.length, 'deployment')} failed on kept hosts, and then passed on fresh ones. The first: ${reasons[0]}. If a step leaves something that a rollback cannot give back or undo, remove its "uses".`;
  return [...lingering, { kind: 'not-kept', message }];
}
