import { log } from '@temporalio/workflow';
import type { Activities } from '../activities';
import type { CleanupInput, CleanupResult, Leak } from '../shared/contracts/deployment';
import type { Handover, TeardownProgress } from '../shared/deployment/launch';
import { isWorkerLost, onWorker } from './proxies';

const DEPLOYMENTS_AT_ONCE = 20;

/** The worker that destroys next, and what is leaked if it stays away. */
type NextWorker = Pick<Handover, 'leaksIfAway'> & { readonly worker: Activities };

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
  first: Activities = onWorker(undefined, deploymentId),
): Promise<CleanupResult> {
  const destroyed: Omit<Leak, 'reason'>[] = [];
  const leaks: Leak[] = [];
  let next: NextWorker | undefined = { worker: first, leaksIfAway: [] };
  while (next) {
    const skipped = [...knownLeaks, ...leaks].map(({ resource }) => resource);
    try {
      const progress: TeardownProgress = await next.worker.destroyResources(deploymentId, skipped);
      destroyed.push(...progress.destroyed);
      leaks.push(...progress.leaks);
      next = progress.handover && { ...progress.handover, worker: onWorker(progress.handover.worker, deploymentId) };
    } catch (error) {
      if (!isWorkerLost(error)) throw error;
      leaks.push(...(next?.leaksIfAway ?? []));
      next = { worker: onWorker(undefined, deploymentId), leaksIfAway: [] };
    }
  }
  if (leaks.length > 0) log.warn('Some resources could not be destroyed', { leaks });
  return { destroyed, leaks };
}
