import type { ResolvedHost } from '../../../shared/study/hosts/kinds';
import { parseMachine } from '../../../shared/study/hosts/kinds';
import { counted } from '../../../shared/text/quantities';
import { HostRefused } from '../errors';
import type { HostRequest } from '../host';
import { DEFAULT_PORT } from './known-hosts';

/** A pool's machines as the study gives them, by the name of their lease. */
export type Pool = ReadonlyMap<string, string>;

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

export function poolOf(spec: ResolvedHost<'ssh'>): Pool {
  return new Map(spec.machines.map((machine) => [leaseOf(machine, spec), machine]));
}

/** The same for all who name the machine by the same address, whichever user they log in as. */
export function leaseOf(machine: string, spec: ResolvedHost<'ssh'>): string {
  const { host, port = spec.port ?? DEFAULT_PORT } = parseMachine(machine);
  return `ssh:${host.toLowerCase()}:${port}`;
}

function describe(pool: Pool): string {
  return `[${[...pool.values()].join(', ')}]`;
}
