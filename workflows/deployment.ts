import {
  CancellationScope,
  defineQuery,
  isCancellation,
  setCurrentDetails,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import {
  type ChildDeploymentInput,
  type DeploymentInput,
  type DeploymentResult,
  KEPT_QUERY,
  type KeptDeployment,
  type Leak,
} from '../shared/contracts/deployment';
import type { DeploymentOrder, DeploymentOutcome, LaunchEnding, LaunchPlan } from '../shared/deployment/launch';
import { tearDown } from './cleanup';
import { bookkeeping, hostActivities, onWorker } from './deployment-activities';
import { endingOf } from './deployment-ending';
import { createHosts, walkSteps } from './deployment-walk';

/** How often a lost host or a dead service is answered by deploying again. */
const MAX_RELAUNCHES = 3;

const keptQuery = defineQuery<KeptDeployment | undefined>(KEPT_QUERY);

/**
 * Brings one configuration up, measures it, tears it down and records its sample.
 *
 * Whatever the configuration does is a result, with a status. The workflow fails only for what should stop a study
 * (`BadInput`, `HostRefused`, `StoreNotShared`). Failed or cancelled, it tears down first and records no sample.
 */
export async function deployment(input: DeploymentInput | ChildDeploymentInput): Promise<DeploymentResult> {
  setHandler(keptQuery, () => undefined);
  const order = await orderOf(input);
  try {
    const outcome = await deploy(order, 'keep' in input && input.keep === true);
    return await CancellationScope.nonCancellable(() => bookkeeping.recordSample(order, outcome));
  } catch (error) {
    const state = isCancellation(error) ? 'cancelled' : 'failed';
    await CancellationScope.nonCancellable(() => bookkeeping.abandonDeployment(order, state));
    throw error;
  }
}

/** Launches until one ends for good. */
async function deploy(order: DeploymentOrder, keep: boolean): Promise<DeploymentOutcome> {
  const leaks: Leak[] = [];
  let deployedSeconds = 0;
  let losses = 0;
  for (let number = 1; ; number++) {
    const plan = await bookkeeping.planLaunch(order, `${workflowInfo().runId}/${number}`);
    const startedAtMs = Date.now();
    let ending: LaunchEnding | undefined;
    try {
      ending = await endingOf(async () => {
        await createHosts(plan);
        await walkSteps(plan);
      });
      if (ending.relaunch === 'counted' && ++losses > MAX_RELAUNCHES) ending = { ...ending, relaunch: undefined };
      if (keep && !ending.relaunch) await keepUntilCancelled(plan, ending);
    } finally {
      setCurrentDetails('Tearing down');
      const worker = ending?.isWorkerLost ? onWorker() : hostActivities(plan);
      leaks.push(...(await CancellationScope.nonCancellable(() => tearDown(order.deploymentId, leaks, worker))).leaks);
    }
    deployedSeconds += (Date.now() - startedAtMs) / 1000;
    if (!ending.relaunch) return { ending, deployedSeconds, leaks };
  }
}

async function orderOf(input: DeploymentInput | ChildDeploymentInput): Promise<DeploymentOrder> {
  const { workflowId: deploymentId, parent } = workflowInfo();
  // Only a study may name a stored study to deploy. From anyone else that input is refused below.
  const isChild = input instanceof Object && 'storeId' in input && parent && parent.workflowId === input.studyId;
  if (isChild) return { ...input, deploymentId, isAlone: false };
  const opened = await CancellationScope.nonCancellable(() => onWorker().openDeployment(input));
  return { ...opened, deploymentId, isAlone: true };
}

async function keepUntilCancelled({ launch, worker }: LaunchPlan, ending: LaunchEnding): Promise<void> {
  const kept = await onWorker(worker).describeKept(launch, ending);
  setHandler(keptQuery, () => kept);
  setCurrentDetails('Kept up until this workflow is cancelled');
  await CancellationScope.current().cancelRequested.catch(() => undefined);
}
