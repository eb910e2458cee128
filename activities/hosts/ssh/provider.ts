import pRetry from 'p-retry';
import { messageOf } from '../../../shared/errors';
import { leaseOf, parseMachine } from '../../../shared/study/hosts/kinds';
import { type HostContext, type HostProvider, HostRefused, type HostRequest, type Waiting } from '../host';
import { releasePoolLocks, withPoolLocks } from '../pool-lock';
import { type HostRecord, hostRecord } from '../provisioning';
import { LOST_AFTER_MS, RemoteHosts, type Route } from '../remote/hosts';
import { configOf } from './config';
import { openShell, tryLogin } from './connect';
import { type Login, loginTo } from './login';
import { type Demand, demandOf, leaseMachine } from './pool';

/** A pool that has worked for a study may be out of reach this many times as long as a host: enough to reboot. */
const REBOOT_ALLOWANCE = 5;

type Request = HostRequest<'ssh'>;

export function createSshProvider(context: HostContext, lostAfterMs = LOST_AFTER_MS): HostProvider<'ssh'> {
  const { store } = context;
  const hosts = new RemoteHosts(store, lostAfterMs);
  const machines = new PoolMachines(context, hosts);
  const provenStudies = new Set<string>();
  const machineOf = ({ name }: Request): HostRecord<string> => hostRecord(store, name);
  const routeTo = async (request: Request): Promise<Route> =>
    machines.routeTo({ request, machine: await machineOf(request).require() });

  async function takeMachine(request: Request, demand: Demand, waiting: Waiting): Promise<void> {
    if (await machineOf(request).read()) return;
    const shortageMs = provenStudies.has(request.studyId) ? REBOOT_ALLOWANCE * lostAfterMs : 0;
    const probe = (machine: string): Promise<string | undefined> => machines.whyUnusable({ request, machine });
    await machineOf(request).write(
      await leaseMachine({ request, demand, leases: store.leases, probe, shortageMs, ...waiting }),
    );
  }

  return {
    async create(request, source, signal, onWait) {
      signal.throwIfAborted();
      const demand = demandOf(request);
      const waiting = { signal, onWait };
      await withPoolLocks(request, store, waiting, () => takeMachine(request, demand, waiting));
      return await hosts.prepare(await routeTo(request), source, signal);
    },
    async open(request) {
      const host = await hosts.open(await routeTo(request));
      provenStudies.add(request.studyId);
      return host;
    },
    async destroy(request) {
      await releasePoolLocks(request, store);
      const machine = await machineOf(request).read();
      await (machine === undefined ? store.leases.release(request.name) : machines.giveBack({ request, machine }));
      await machineOf(request).remove();
    },
    close: async () => hosts.close(),
  };
}

/** A host on one machine of its pool. */
interface Placement {
  readonly request: HostRequest<'ssh'>;
  readonly machine: string;
}

/**
 * A machine that was out of reach at teardown goes back to its pool, or the study would wait for it for ever.
 * What was left on it is on record, and whoever wants the machine next clears that first.
 */
class PoolMachines {
  constructor(
    private readonly context: HostContext,
    private readonly hosts: RemoteHosts,
  ) {}

  routeTo(placement: Placement): Route {
    const { request, machine } = placement;
    const connect: Route['connect'] = async () => openShell(await this.loginOf(placement));
    // The other replicas do not know the worker's aliases.
    const address = configOf(parseMachine(machine), this.context.environment).hostName;
    return { request, address, connect, folder: request.spec.folder };
  }

  /** Throws HostRefused on a wrong key, which no other machine of the pool would mend. */
  async whyUnusable(placement: Placement): Promise<string | undefined> {
    const problem = await whyUnreachable(await this.loginOf(placement));
    if (problem !== undefined) return problem;
    const leftovers = await this.context.store.documents.list<Placement>(ownerOf(placement));
    for (const leftover of leftovers.values()) {
      const failure = await this.clear(leftover, 0).catch(messageOf);
      if (failure) return `an earlier host cannot be cleared from it: ${failure}`;
    }
    return undefined;
  }

  async giveBack(placement: Placement): Promise<void> {
    const { documents, leases } = this.context.store;
    await documents.put(ownerOf(placement), keyOf(placement), placement);
    try {
      await this.clear(placement);
    } finally {
      await leases.release(placement.request.name);
    }
  }

  private async clear(placement: Placement, lostAfterMs?: number): Promise<void> {
    await this.hosts.clear(this.routeTo(placement), { lostAfterMs });
    await this.context.store.documents.remove(ownerOf(placement), keyOf(placement));
  }

  private loginOf({ request, machine }: Placement): Promise<Login> {
    return loginTo(parseMachine(machine), request.spec, this.context.environment);
  }
}

function ownerOf({ request, machine }: Placement): string {
  return leaseOf(machine, request.spec);
}

/** Documents are removed by prefix, and one host's name may begin another's. */
function keyOf({ request }: Placement): string {
  return `${request.name}/`;
}

/** It tries twice, since sshd drops logins at random when many arrive at once. */
async function whyUnreachable(login: Login): Promise<string | undefined> {
  try {
    await pRetry(() => tryLogin(login), {
      retries: 1,
      minTimeout: 1000,
      shouldRetry: ({ error }) => !(error instanceof HostRefused),
    });
    return undefined;
  } catch (error) {
    if (error instanceof HostRefused) throw error;
    return messageOf(error);
  }
}
