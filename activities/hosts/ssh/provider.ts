import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../shared/contracts/input-error';
import { parseMachine } from '../../../shared/study/hosts/ssh';
import { HostRefused } from '../errors';
import type { HostContext, HostProvider, HostRequest } from '../host';
import { type Note, noteOn } from '../provisioning/note';
import { giveUpTurn, placeInTurn } from '../provisioning/turn';
import { PATIENCE_MS, type Route, ShellHosts } from '../shell/hosts';
import { openShell, tryLogin } from './connect';
import { leaseMachine } from './leasing';
import { type Login, loginTo } from './login';
import { type Demand, demandOf } from './pool';

const PROBE_PAUSE_MS = 1000;
/** A pool that has worked for a study is given time to reboot before that study is stopped. */
const PROVEN_POOL_PATIENCE = 5;

type Request = HostRequest<'ssh'>;

export function createSshProvider({ store, environment }: HostContext, patienceMs = PATIENCE_MS): HostProvider<'ssh'> {
  const hosts = new ShellHosts(store, patienceMs);
  const provenStudies = new Set<string>();
  const machineOf = (hostName: string): Note<string> => noteOn(store, hostName);
  const loginOf = ({ spec }: Request, machine: string): Promise<Login> =>
    loginTo(parseMachine(machine), spec, environment);
  const routeTo = (request: Request, machine: string): Route => ({
    request,
    address: parseMachine(machine).host,
    connect: async () => openShell(await loginOf(request, machine)),
    folder: request.spec.folder,
  });

  async function takeMachine(request: Request, demand: Demand, signal: AbortSignal): Promise<void> {
    if (await machineOf(request.name).read()) return;
    const shortageMs = provenStudies.has(request.studyId) ? PROVEN_POOL_PATIENCE * patienceMs : 0;
    const probe = async (machine: string): Promise<string | undefined> =>
      whyUnreachable(await loginOf(request, machine));
    await machineOf(request.name).write(
      await leaseMachine({ request, demand, leases: store.leases, probe, shortageMs, signal }),
    );
  }

  return {
    isTiedToWorker: false,
    async create(request, source, signal) {
      signal.throwIfAborted();
      const demand = demandOf(request);
      await placeInTurn(request, store, signal, () => takeMachine(request, demand, signal));
      const machine = await machineOf(request.name).require();
      return await hosts.prepare(routeTo(request, machine), source, signal);
    },
    async open(request) {
      const host = await hosts.open(routeTo(request, await machineOf(request.name).require()));
      provenStudies.add(request.studyId);
      return host;
    },
    async destroy(request) {
      await giveUpTurn(request, store);
      const machine = await machineOf(request.name).read();
      // A machine that cannot be cleared stays leased: our processes may still be running on it.
      if (machine !== undefined) await hosts.clear(routeTo(request, machine));
      await machineOf(request.name).remove();
      await store.leases.release(request.name);
    },
    close: async () => hosts.close(),
  };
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
