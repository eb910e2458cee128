import type { CleanupInput, CleanupResult, Leak } from '../shared/contracts/deployment';
import type { Handover, TeardownProgress } from '../shared/deployment/launch';
import { type HostActivities, onWorker } from './deployment-activities';
import { isWorkerLost } from './deployment-ending';

const DEPLOYMENTS_AT_ONCE = 20;

type Turn = Pick<Handover, 'leaksIfAway'> & { readonly worker: HostActivities };

/** Destroys whatever the ledger still lists for deployments that have ended or been cancelled. */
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
 * The `first` worker hands over to another where only that one can reach a host.
 */
export async function tearDown(
  deploymentId: string,
  knownLeaks: readonly Leak[] = [],
  first: HostActivities = onWorker(undefined, deploymentId),
): Promise<CleanupResult> {
  const destroyed: Omit<Leak, 'reason'>[] = [];
  const leaks: Leak[] = [];
  let turn: Turn | undefined = { worker: first, leaksIfAway: [] };
  while (turn) {
    const skipped = [...knownLeaks, ...leaks].map(({ resource }) => resource);
    try {
      const progress: TeardownProgress = await turn.worker.destroyResources(deploymentId, skipped);
      destroyed.push(...progress.destroyed);
      leaks.push(...progress.leaks);
      turn = progress.handover && { ...progress.handover, worker: onWorker(progress.handover.worker, deploymentId) };
    } catch (error) {
      if (!isWorkerLost(error)) throw error;
      leaks.push(...(turn?.leaksIfAway ?? []));
      turn = { worker: onWorker(undefined, deploymentId), leaksIfAway: [] };
    }
  }
  return { destroyed, leaks };
}
