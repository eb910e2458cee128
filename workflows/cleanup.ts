import type { CleanupInput, CleanupResult, Leak } from '../shared/contracts/deployment';
import type { Handover, TeardownProgress, WorkerAddress } from '../shared/deployment/launch';
import { onWorker } from './deployment-activities';
import { isWorkerLost } from './deployment-ending';

const DEPLOYMENTS_AT_ONCE = 20;

/** Destroys whatever the ledger still lists for deployments that are no longer running. */
export async function cleanup(input: CleanupInput = {}): Promise<CleanupResult> {
  const abandoned = await onWorker().findAbandoned(input);
  const results: CleanupResult[] = [];
  while (abandoned.length > 0) {
    results.push(...(await Promise.all(abandoned.splice(0, DEPLOYMENTS_AT_ONCE).map((id) => tearDown(id)))));
  }
  return { destroyed: results.flatMap(({ destroyed }) => destroyed), leaks: results.flatMap(({ leaks }) => leaks) };
}

/**
 * Works through a deployment's ledger, newest entry first, leaving out `knownLeaks`.
 * The `first` worker starts, or else any. It hands over to another where only that one can reach a host.
 */
export async function tearDown(
  deploymentId: string,
  knownLeaks: readonly Leak[] = [],
  first?: WorkerAddress,
): Promise<CleanupResult> {
  const destroyed: string[] = [];
  const leaks: Leak[] = [];
  let handover: Handover | undefined = first && { worker: first, resources: [] };
  do {
    const skipped = [...knownLeaks, ...leaks].map(({ resource }) => resource);
    const progress: TeardownProgress = await takeTurn(deploymentId, skipped, handover);
    destroyed.push(...progress.destroyed);
    leaks.push(...progress.leaks);
    handover = progress.handover;
  } while (handover);
  return { destroyed: destroyed.map((resource) => ({ deploymentId, resource })), leaks };
}

async function takeTurn(
  deploymentId: string,
  skipped: readonly string[],
  handover?: Handover,
): Promise<TeardownProgress> {
  try {
    return await onWorker(handover?.worker, deploymentId).destroyResources(deploymentId, skipped);
  } catch (error) {
    if (!handover || !isWorkerLost(error)) throw error;
    const reason = `only the worker on the task queue ${handover.worker.taskQueue} can reach it, and that worker is away`;
    const rest = await takeTurn(deploymentId, [...skipped, ...handover.resources]);
    const stranded = handover.resources.map((resource) => ({ deploymentId, resource, reason }));
    return { ...rest, leaks: [...stranded, ...rest.leaks] };
  }
}
