import { poolsOf } from '../../shared/study/hosts/kinds';
import type { Store } from '../store/store';
import type { HostRequest, Waiting } from './host';
import { pollLeases } from './poll';

// These prefixes are part of the store's format.
const LOCK = 'turn:';
const PLACED = 'placed/';

/**
 * Runs `place`, which takes a host from a pool of machines or from a quota, while the deployment holds the locks of
 * all its pools. It keeps them until all its hosts have a place, so two deployments never hold half a pool each.
 */
export async function withPoolLocks(
  request: HostRequest,
  { documents, leases }: Store,
  { signal, onWait }: Waiting,
  place: () => Promise<void>,
): Promise<void> {
  const holder = LOCK + request.deployment;
  const groups = request.fleet.filter(({ spec }) => poolsOf(spec).length > 0);
  const tryLock = async (pool: string): Promise<boolean> => {
    const isLocked = await leases.acquire(LOCK + pool, holder);
    if (!isLocked) onWait?.('another deployment to get its hosts');
    return isLocked;
  };
  if (!(await documents.get(holder, PLACED + request.name))) {
    // Every deployment takes the locks in the same order, so none can deadlock.
    for (const pool of [...new Set(groups.flatMap(({ spec }) => poolsOf(spec)))].sort()) {
      await pollLeases(() => tryLock(pool), Number.POSITIVE_INFINITY, signal);
    }
    await place();
    onWait?.();
    await documents.put(holder, PLACED + request.name, true);
  }
  const placed = await documents.list(holder, PLACED);
  if (groups.every(({ names }) => names.every((name) => placed.has(PLACED + name)))) await leases.release(holder);
}

/** Called when any one host is destroyed, since the whole deployment is then going. */
export async function releasePoolLocks({ deployment }: HostRequest, { documents, leases }: Store): Promise<void> {
  await documents.remove(LOCK + deployment);
  await leases.release(LOCK + deployment);
}
