import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../shared/errors';
import { parseMachine } from '../../../shared/study/hosts/kinds';
import { HostRefused } from '../errors';
import type { HostContext, HostRequest } from '../host';
import type { Route, ShellHosts } from '../remote/hosts';
import { openShell, tryLogin } from './connect';
import { type Login, loginTo } from './login';
import { leaseOf } from './pool';

const PROBE_PAUSE_MS = 1000;

/** A host on one machine of its pool. */
export interface Tenancy {
  readonly request: HostRequest<'ssh'>;
  readonly machine: string;
}

/**
 * A machine that was out of reach at teardown goes back to its pool, or the study would wait for it for ever.
 * What was left on it is on record, and whoever wants the machine next clears that first.
 */
export class Machines {
  constructor(
    private readonly context: HostContext,
    private readonly hosts: ShellHosts,
  ) {}

  routeTo(tenancy: Tenancy): Route {
    const { request, machine } = tenancy;
    const connect: Route['connect'] = async () => openShell(await this.loginOf(tenancy));
    return { request, address: parseMachine(machine).host, connect, folder: request.spec.folder };
  }

  /** Throws HostRefused on a wrong key, which no other machine of the pool would mend. */
  async whyUnusable(tenancy: Tenancy): Promise<string | undefined> {
    const problem = await whyUnreachable(await this.loginOf(tenancy));
    if (problem !== undefined) return problem;
    const leftovers = await this.context.store.documents.list<Tenancy>(ownerOf(tenancy));
    for (const leftover of leftovers.values()) {
      const failure = await this.clear(leftover, 0).catch(messageOf);
      if (failure) return `an earlier host cannot be cleared from it: ${failure}`;
    }
    return undefined;
  }

  async vacate(tenancy: Tenancy): Promise<void> {
    const { documents, leases } = this.context.store;
    await documents.put(ownerOf(tenancy), keyOf(tenancy), tenancy);
    try {
      await this.clear(tenancy);
    } finally {
      await leases.release(tenancy.request.name);
    }
  }

  private async clear(tenancy: Tenancy, patienceMs?: number): Promise<void> {
    await this.hosts.clear(this.routeTo(tenancy), { patienceMs });
    await this.context.store.documents.remove(ownerOf(tenancy), keyOf(tenancy));
  }

  private loginOf({ request, machine }: Tenancy): Promise<Login> {
    return loginTo(parseMachine(machine), request.spec, this.context.environment);
  }
}

function ownerOf({ request, machine }: Tenancy): string {
  return leaseOf(machine, request.spec);
}

/** Documents are removed by prefix, and one host's name may begin another's. */
function keyOf({ request }: Tenancy): string {
  return `${request.name}/`;
}

/** It tries twice, since sshd drops logins at random when many arrive at once. */
async function whyUnreachable(login: Login, triesLeft = 1): Promise<string | undefined> {
  try {
    await tryLogin(login);
    return undefined;
  } catch (error) {
    if (error instanceof HostRefused) throw error;
    if (triesLeft === 0) return messageOf(error);
    await sleep(PROBE_PAUSE_MS);
    return await whyUnreachable(login, triesLeft - 1);
  }
}
