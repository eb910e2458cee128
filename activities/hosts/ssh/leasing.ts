import { setTimeout as sleep } from 'node:timers/promises';
import { counted } from '../../../shared/text/quantities';
import type { Store } from '../../store/store';
import { HostRefused } from '../errors';
import type { HostRequest } from '../host';
import type { Demand } from './pool';

const POLL_MS = 500;
const SURVEY_INTERVAL_MS = 60_000;

export interface Search {
  readonly request: HostRequest<'ssh'>;
  readonly demand: Demand;
  readonly leases: Store['leases'];
  /** Why the machine cannot be used, if it cannot. Throws HostRefused on a wrong key. */
  readonly probe: (machine: string) => Promise<string | undefined>;
  /** How long too few machines may answer before the pool is refused. */
  readonly shortageMs: number;
  readonly signal: AbortSignal;
}

/** Waits for a free machine that answers, and returns it leased. */
export async function leaseMachine(search: Search): Promise<string> {
  const { demand, shortageMs, signal } = search;
  let unreachable = new Map<string, string>();
  let lastEnoughAtMs = Date.now();
  let surveyAtMs = Date.now() + SURVEY_INTERVAL_MS;
  for (;;) {
    const taken = await takeFree(search, unreachable);
    if (taken?.isReachable) return taken.machine;
    // Waiting is of use only while enough machines answer, the busy ones included.
    const isShort = demand.pool.size - unreachable.size < demand.needed;
    if (taken || isShort || Date.now() >= surveyAtMs) {
      unreachable = await survey(search);
      surveyAtMs = Date.now() + SURVEY_INTERVAL_MS;
    }
    if (demand.pool.size - unreachable.size >= demand.needed) lastEnoughAtMs = Date.now();
    else if (Date.now() - lastEnoughAtMs >= shortageMs) throw shortageOf(demand, unreachable);
    await sleep(POLL_MS, undefined, { signal });
  }
}

async function takeFree(
  { request, demand, leases, probe }: Search,
  unreachable: ReadonlyMap<string, string>,
): Promise<{ machine: string; isReachable: boolean } | undefined> {
  // An earlier try may have been cut short with a lease in hand.
  await leases.release(request.name);
  for (const [lease, machine] of demand.pool) {
    if (unreachable.has(machine) || !(await leases.acquire(lease, request.name))) continue;
    const isReachable = (await probe(machine)) === undefined;
    if (!isReachable) await leases.release(request.name);
    return { machine, isReachable };
  }
  return undefined;
}

async function survey({ demand, probe }: Search): Promise<Map<string, string>> {
  const results = await Promise.all(
    [...demand.pool.values()].map(async (machine) => ({ machine, problem: await probe(machine) })),
  );
  return new Map(results.flatMap(({ machine, problem }) => (problem === undefined ? [] : [[machine, problem]])));
}

function shortageOf({ pool, needed }: Demand, unreachable: ReadonlyMap<string, string>): HostRefused {
  const reasons = [...unreachable].map(([machine, problem]) => `${machine} (${problem})`).join(', ');
  return new HostRefused(
    `A deployment needs ${counted(needed, 'machine')}, but ${unreachable.size} of the pool's ${pool.size} cannot be reached: ${reasons}.`,
  );
}
