import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { ChildDeploymentInput } from '../../shared/contracts/deployment';
import type { FaultCounts } from '../../shared/deployment/failure-policy';
import { isKnownFailure } from '../../shared/deployment/known-failures';
import { CREATING, type DeploymentOrder, type LaunchPlan } from '../../shared/deployment/launch';
import { stageOf } from '../../shared/deployment/layers';
import { FinalError, InputError, isInputError, messageOf } from '../../shared/errors';
import { jsonBytes } from '../../shared/limits';
import { checkConfiguration } from '../../shared/space/check-configuration';
import { HOST_CAPABILITIES } from '../../shared/study/hosts/kinds';
import type { Replica } from '../../shared/study/layout';
import { inRunningOrder, layOut } from '../../shared/study/layout';
import { isTrial, okSamplesOf } from '../../shared/study/sample';
import type { Dependencies } from '../context/dependencies';
import { HostInfeasible, HostLost, HostRefused } from '../hosts/host';
import { StoreUnavailable } from '../store/outages';
import { type RunIds, readStudy, storeStudy } from '../study/open';
import { named } from '../study/source-changes';
import { sourceOf } from '../study/stored';
import { Fault } from './faults';
import { forgetKeptHosts, inheritSteps, type KeptHosts, keptHostsOf } from './kept-hosts';
import { LaunchContext } from './launch-context';
import { listHost, workerAddress } from './ledger';
import { notingWaits } from './waits';

/** No deployment is expected to last this long, so whoever finds its hosts afterwards may take them for leaked. */
const LIFETIME_MS = 7 * 24 * 3_600_000;
/** Kept hosts that are older than this are replaced, so that every deployment has most of that time. */
const MOST_KEPT_MS = 24 * 3_600_000;
const DIGEST_LENGTH = 12;
/** Every step's activity carries the configuration, and Temporal takes 4 MiB from a workflow at once. */
const MOST_CONFIGURATION_BYTES = 3e6;

/** `launchId` is unique to this launch. Fresh hosts that are tied to a worker go to this one. */
export async function planLaunch(
  deps: Dependencies,
  order: DeploymentOrder,
  launchId: string,
  isFirst: boolean,
): Promise<LaunchPlan> {
  const fresh = await planOnFreshHosts(deps, order, launchId);
  const { from, isFresh } = order.keeping ?? {};
  if (from === undefined || !isFirst) return fresh;
  const kept = isFresh ? undefined : await keptHostsOf(deps.store, from);
  const plan = kept && (await planOnKeptHosts(deps, fresh, kept));
  await deps.store.ledger.transfer(from, order.deploymentId);
  await forgetKeptHosts(deps.store, from);
  return plan ?? { ...fresh, keptHosts: 'destroy' };
}

/** Undefined when the hosts cannot serve this launch. */
async function planOnKeptHosts(
  deps: Dependencies,
  fresh: LaunchPlan,
  kept: KeptHosts,
): Promise<LaunchPlan | undefined> {
  const { name, expiresAtMs } = kept.launch;
  if (fresh.launch.expiresAtMs - expiresAtMs > MOST_KEPT_MS) return undefined;
  const context = await LaunchContext.load(deps, { ...fresh.launch, name, expiresAtMs });
  const steps = await inheritSteps(context, kept);
  return (
    steps && {
      ...fresh,
      launch: context.launch,
      stages: context.layers.stages(context.layout, steps),
      worker: kept.worker,
      isLight: fresh.isLight && kept.worker?.taskQueue === deps.workerQueue,
      keptHosts: 'roll-back',
    }
  );
}

async function planOnFreshHosts(deps: Dependencies, order: DeploymentOrder, launchId: string): Promise<LaunchPlan> {
  const { studyId, storeId, deploymentId, configuration, purpose } = order;
  const digest = createHash('sha256').update(`${storeId}/${deps.machine}/${launchId}`).digest('hex');
  const name = `sonde-${digest.slice(0, DIGEST_LENGTH)}`;
  const isLayered = order.keeping && true;
  const launch = {
    studyId,
    storeId,
    deploymentId,
    configuration,
    name,
    expiresAtMs: Date.now() + LIFETIME_MS,
    isLayered,
    purpose,
  };
  const context = await LaunchContext.load(deps, launch);
  const { study, layout } = context;
  checkConfiguration(study.space, configuration);
  const steps = layout.replicas.reduce((total, { component }) => total + component.steps.length, 0);
  if (steps * jsonBytes(configuration) > MOST_CONFIGURATION_BYTES) {
    throw new InputError(`the configuration's values are too long for ${steps} steps. Keep long text in files.`);
  }
  if ((await deps.store.runs.get(studyId))?.state === 'completed') {
    throw new InputError(`"${studyId}" is complete, and takes no more samples. Start another study that reuses it.`);
  }
  if (context.readsStudyFolder) await context.journal.saveSourceStamps(await context.sourceChanges.stampsForLaunch());
  return {
    launch,
    replicas: layout.replicas.map((replica) => replica.name),
    stages: isLayered
      ? context.layers.stages(layout)
      : inRunningOrder(layout.graph).map((node) => stageOf(layout, node)),
    worker: context.replicasWith('onlyThisWorkerReaches').length > 0 ? workerAddress(deps) : undefined,
    isLight: layout.components.every(
      ({ host, steps }) =>
        HOST_CAPABILITIES[study.hosts[host].kind].sharesWorkerFiles &&
        !steps.some((step) => step.isService || step.teardown),
    ),
  };
}

const inputSchema = z.looseObject({
  configuration: z.record(z.string(), z.union([z.number(), z.string(), z.boolean()])),
  keep: z.boolean().optional(),
});

/** A deployment that is started alone is stored as a study with one sample. */
export async function openDeployment(
  deps: Dependencies,
  ids: RunIds,
  input: unknown,
  signal: AbortSignal,
): Promise<ChildDeploymentInput> {
  const { data } = inputSchema.safeParse(input);
  if (!data) {
    throw new InputError(
      'The input must be {"file": "PATH"} or {"study": {…}}, with "configuration": {"NAME": VALUE, …} and perhaps "keep": true.',
    );
  }
  const { configuration, keep: _, ...source } = data;
  const read = await readStudy(deps, source, signal);
  checkConfiguration(read.study.space, configuration);
  layOut(read.study.components, configuration);
  const { key } = await storeStudy(deps, ids, 'deployment', read);
  return { ...key, configuration, number: 1, round: 1, purpose: 'include' };
}

/** The ledger comes first, so that a host that is only half made is destroyed too. */
export async function createHost(context: LaunchContext, replica: Replica, signal: AbortSignal): Promise<void> {
  const { deps, launch, stored } = context;
  const request = context.request(replica);
  const provider = await deps.hosts.of(request.spec.kind);
  const source = { ...sourceOf(deps, launch.studyId, stored), isChanged: await context.sourceChanges.hasChanged() };
  await listHost(context, replica);
  try {
    await notingWaits(context, CREATING + replica.name, (onWait) => provider.create(request, source, signal, onWait));
  } finally {
    // After a terminate, a cleanup on another worker may have struck the host off while it was still being made.
    await listHost(context, replica);
  }
}

/** Whatever a step did, it says nothing if its files were written to meanwhile. The next launch gets copies of them. */
export async function requireSameFiles({ journal, sourceChanges, readsStudyFolder }: LaunchContext): Promise<void> {
  const changed = readsStudyFolder ? await sourceChanges.since(await journal.sourceStamps()) : [];
  if (changed.length === 0) return;
  throw new Fault('files-changed', { message: `${named(changed)} changed during the deployment.`, isTransient: true });
}

/** What the failure policy needs to know of an error during `task`. It throws one that should stop the study. */
export async function faultOf(
  context: LaunchContext,
  task: string,
  error: unknown,
): Promise<{ fault: Fault; counts: FaultCounts }> {
  const { journal, secrets } = context;
  if (error instanceof Fault)
    return { fault: await inLightOfStudy(context, task, error), counts: await journal.faultCounts(task) };
  const message = secrets.mask(`${task}: ${messageOf(error)}`);
  if (isInputError(error)) throw new InputError(message);
  if (error instanceof HostRefused) throw new FinalError('HostRefused', message);
  if (error instanceof HostInfeasible) return { fault: new Fault('infeasible', { message }), counts: {} };
  const failure = { message, isTransient: true };
  if (error instanceof StoreUnavailable) return { fault: new Fault('store-unavailable', failure), counts: {} };
  if (error instanceof HostLost) return { fault: new Fault('host-lost', failure), counts: {} };
  // A full disk under the store fails this too, and so is waited out.
  await journal.addHostError(task, message);
  return { fault: new Fault('host-error', failure), counts: await journal.faultCounts(task) };
}

/** A fault that would be retried becomes a known failure if the study's samples show that retrying it is in vain. */
async function inLightOfStudy(context: LaunchContext, task: string, fault: Fault): Promise<Fault> {
  const { study, journal, deps, launch } = context;
  const { studyId, configuration, purpose } = launch;
  if (!purpose || !isTrial(study, purpose) || (fault.kind !== 'error' && fault.kind !== 'service-died')) return fault;
  const { timeline = [] } = (await journal.step(task)) ?? {};
  const [{ reason = '' } = {}, ...retries] = timeline;
  if (retries.length > 0) return fault;
  const samples = await deps.store.samples.list(studyId);
  if (okSamplesOf(configuration, samples).length > 0 || !isKnownFailure(reason, samples)) return fault;
  const message = fault.message.replace(/[.:]?$/m, ' (not retried: that never helped with this failure)$&');
  return new Fault('known-failure', { ...fault.failure, message });
}
