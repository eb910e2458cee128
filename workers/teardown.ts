import type { Dependencies } from '../activities/context/dependencies';
import type { Undo } from '../activities/deployment/ledger';
import { destroyResources } from '../activities/deployment/teardown';
import type { Leak } from '../shared/contracts/deployment';

const TIMEOUT_MS = 10 * 60_000;

/**
 * Tears down, without Temporal, the deployments that nobody else can once SONDE_HOME is deleted: those with a host on
 * this worker's disk and, if the ledger was in the home too, those that belong to no worker. The open store is still readable.
 */
export async function tearDownOrphans(deps: Dependencies, isLedgerLost: boolean): Promise<Leak[]> {
  const entries = await deps.store.ledger.list<Undo>({});
  const isOrphan = (id: string): boolean => {
    const owners = entries.flatMap(({ deploymentId, undo }) => (deploymentId === id && undo.owner) || []);
    return owners.length === 0 ? isLedgerLost : owners.some(({ worker }) => worker.taskQueue === deps.workerQueue);
  };
  const orphans = [...new Set(entries.map(({ deploymentId }) => deploymentId))].filter(isOrphan);
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const endings = await Promise.all(orphans.map((id) => destroyResources(deps, id, [], signal)));
  return endings.flatMap(({ leaks }) => leaks);
}
