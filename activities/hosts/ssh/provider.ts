import type { HostContext, HostProvider, HostRequest } from '../host';
import { type Note, noteOn } from '../provisioning/note';
import { giveUpTurn, placeInTurn } from '../provisioning/turn';
import { PATIENCE_MS, type Route, ShellHosts } from '../remote/hosts';
import { leaseMachine } from './leasing';
import { Machines } from './machines';
import { type Demand, demandOf } from './pool';

/** A pool that has worked for a study is given this many times the patience, enough to reboot, before it is refused. */
const PROVEN_POOL_PATIENCE = 5;

type Request = HostRequest<'ssh'>;

export function createSshProvider(context: HostContext, patienceMs = PATIENCE_MS): HostProvider<'ssh'> {
  const { store } = context;
  const hosts = new ShellHosts(store, patienceMs);
  const machines = new Machines(context, hosts);
  const provenStudies = new Set<string>();
  const machineOf = ({ name }: Request): Note<string> => noteOn(store, name);
  const routeTo = async (request: Request): Promise<Route> =>
    machines.routeTo({ request, machine: await machineOf(request).require() });

  async function takeMachine(request: Request, demand: Demand, signal: AbortSignal): Promise<void> {
    if (await machineOf(request).read()) return;
    const shortageMs = provenStudies.has(request.studyId) ? PROVEN_POOL_PATIENCE * patienceMs : 0;
    const probe = (machine: string): Promise<string | undefined> => machines.whyUnusable({ request, machine });
    await machineOf(request).write(
      await leaseMachine({ request, demand, leases: store.leases, probe, shortageMs, signal }),
    );
  }

  return {
    async create(request, source, signal) {
      signal.throwIfAborted();
      const demand = demandOf(request);
      await placeInTurn(request, store, signal, () => takeMachine(request, demand, signal));
      return await hosts.prepare(await routeTo(request), source, signal);
    },
    async open(request) {
      const host = await hosts.open(await routeTo(request));
      provenStudies.add(request.studyId);
      return host;
    },
    async destroy(request) {
      await giveUpTurn(request, store);
      const machine = await machineOf(request).read();
      await (machine === undefined ? store.leases.release(request.name) : machines.vacate({ request, machine }));
      await machineOf(request).remove();
    },
    close: async () => hosts.close(),
  };
}
