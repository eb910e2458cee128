import { setTimeout as sleep } from 'node:timers/promises';
import type { ResolvedHost } from '../../../shared/study/hosts/kinds';
import type { Store } from '../../store/store';
import type { HostRequest } from '../host';
import { poolOf } from '../ssh/pool';

const POLL_MS = 500;
const PLACED = 'placed/';

/**
 * Only the deployment whose turn it is takes from a pool or a quota, and it keeps the turn until all its hosts have a
 * place. So it waits only for deployments that are running, never for one that holds a part and is waiting too.
 */
export async function placeInTurn(
  request: HostRequest,
  store: Store,
  signal: AbortSignal,
  place: () => Promise<void>,
): Promise<void> {
  const holder = holderOf(request);
  const groups = request.fleet.filter(({ spec }) => suppliesOf(spec).length > 0);
  if (!(await store.documents.get(holder, PLACED + request.name))) {
    // Everyone takes the turns in the same order.
    for (const supply of [...new Set(groups.flatMap(({ spec }) => suppliesOf(spec)))].sort()) {
      while (!(await store.leases.acquire(`turn:${supply}`, holder))) await sleep(POLL_MS, undefined, { signal });
    }
    await place();
    await store.documents.put(holder, PLACED + request.name, true);
  }
  const placed = await store.documents.list(holder, PLACED);
  if (groups.every(({ names }) => names.every((name) => placed.has(PLACED + name)))) await store.leases.release(holder);
}

/** Destroying one host means that the whole deployment is going. */
export async function giveUpTurn(request: HostRequest, store: Store): Promise<void> {
  await store.documents.remove(holderOf(request));
  await store.leases.release(holderOf(request));
}

function holderOf(request: HostRequest): string {
  return `turn:${request.deployment}`;
}

/** What can run out. */
function suppliesOf(spec: ResolvedHost): string[] {
  if (spec.kind === 'ssh') return [...poolOf(spec).keys()];
  return spec.kind === 'openstack' ? [`openstack:${spec.project_id ?? spec.cloud ?? ''}`] : [];
}
