import { leaseOf, type ResolvedHost } from '../../../shared/study/hosts/kinds';
import { counted } from '../../../shared/text/quantities';
import type { Store } from '../../store/store';
import { HostRefused, type HostRequest, type Waiting } from '../host';
import { pollLeases } from '../poll';

const PROBE_INTERVAL_MS = 60_000;

/** A pool's machines as the study gives them, by the name of their lease. */
type Pool = ReadonlyMap<string, string>;

/** What one deployment asks of one pool. */
export interface Demand {
  readonly pool: Pool;
  /** How many machines of that pool the deployment needs at once. */
  readonly needed: number;
}

/** Refuses a demand that no amount of waiting could meet. */
export function demandOf({ spec, fleet }: HostRequest<'ssh'>): Demand {
  const pool = poolOf(spec);
  const groups = fleet.flatMap(({ spec, names }) => (spec.kind === 'ssh' ? [{ pool: poolOf(spec), names }] : []));
  const sharing = groups.filter((group) => [...group.pool.keys()].some((lease) => pool.has(lease)));
  const leasesOf = (other: Pool): string => [...other.keys()].sort().join();
  const unequal = sharing.find((group) => leasesOf(group.pool) !== leasesOf(pool));
  if (unequal) {
    throw new HostRefused(
      `The pools ${describe(pool)} and ${describe(unequal.pool)} overlap. Give two hosts the same machines, or none in common.`,
    );
  }
  const needed = sharing.flatMap(({ names }) => names).length;
  if (needed > pool.size) {
    throw new HostRefused(
      `A deployment needs ${needed} machines, one for each replica, but the pool ${describe(pool)} has ${counted(pool.size, 'machine')}. Add machines, or constrain the replicas.`,
    );
  }
  return { pool, needed };
}

function poolOf(spec: ResolvedHost<'ssh'>): Pool {
  return new Map(spec.machines.map((machine) => [leaseOf(machine, spec), machine]));
}

function describe(pool: Pool): string {
  return `[${[...pool.values()].join(', ')}]`;
}

interface MachineSearch extends Waiting {
  readonly request: HostRequest<'ssh'>;
  readonly demand: Demand;
  readonly leases: Store['leases'];
  /** Why the machine cannot be used, if it cannot. Throws HostRefused on a wrong key. */
  readonly probe: (machine: string) => Promise<string | undefined>;
  /** How long too few machines may answer before the pool is refused. */
  readonly shortageMs: number;
}

/** Waits for a free machine that answers, and returns it leased. */
export async function leaseMachine(search: MachineSearch): Promise<string> {
  const { demand, shortageMs, signal, onWait } = search;
  let unreachable = new Map<string, string>();
  let lastEnoughAtMs = Date.now();
  let nextProbeAtMs = Date.now() + PROBE_INTERVAL_MS;
  const look = async (): Promise<string | undefined> => {
    const taken = await takeFree(search, unreachable);
    if (taken?.isReachable) return taken.machine;
    // Waiting is of use only while enough machines answer, the busy ones included.
    const isShort = demand.pool.size - unreachable.size < demand.needed;
    if (taken || isShort || Date.now() >= nextProbeAtMs) {
      unreachable = await findUnreachable(search);
      nextProbeAtMs = Date.now() + PROBE_INTERVAL_MS;
    }
    if (demand.pool.size - unreachable.size >= demand.needed) lastEnoughAtMs = Date.now();
    else if (Date.now() - lastEnoughAtMs >= shortageMs) throw shortageOf(demand, unreachable);
    if (!taken) onWait?.('a free machine of its pool');
    return undefined;
  };
  // Without a timeout, it ends only with a machine or an error.
  return (await pollLeases(look, Number.POSITIVE_INFINITY, signal)) as string;
}

async function takeFree(
  { request, demand, leases, probe }: MachineSearch,
  unreachable: ReadonlyMap<string, string>,
): Promise<{ machine: string; isReachable: boolean } | undefined> {
  // An earlier try may have been cut short while it held a lease.
  await leases.release(request.name);
  for (const [lease, machine] of demand.pool) {
    if (unreachable.has(machine) || !(await leases.acquire(lease, request.name))) continue;
    const isReachable = (await probe(machine)) === undefined;
    if (!isReachable) await leases.release(request.name);
    return { machine, isReachable };
  }
  return undefined;
}

async function findUnreachable({ demand, probe }: MachineSearch): Promise<Map<string, string>> {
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
