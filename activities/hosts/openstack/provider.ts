import { HostLost } from '../errors';
import type { HostContext, HostProvider, HostRequest } from '../host';
import { noteOn } from '../provisioning/note';
import { tagsOf } from '../provisioning/tags';
import { giveUpTurn, placeInTurn } from '../provisioning/turn';
import { PATIENCE_MS, type Route, ShellHosts } from '../remote/hosts';
import { openShell } from '../ssh/connect';
import { type Login, loginTo } from '../ssh/login';
import { Api } from './api';
import { serverChoices } from './choices';
import { cloudOf } from './cloud';
import { awaitFirstLogin } from './first-login';
import { type Order, orderServer, type Progress, serversOrdered } from './order';
import { addressesOf, awaitActive, deleteServer, liveServer } from './servers';

type Request = HostRequest<'openstack'>;

export function createOpenstackProvider(context: HostContext, patienceMs = PATIENCE_MS): HostProvider<'openstack'> {
  const { store, environment } = context;
  const hosts = new ShellHosts(store, patienceMs);
  const apis = new Map<string, Api>();
  const loginAt = (host: string, { spec }: Request): Promise<Login> =>
    loginTo({ host }, { user: 'root', ...spec }, environment);

  async function orderOf(request: Request): Promise<Order> {
    const cloud = await cloudOf(request.spec, environment);
    const api = apis.get(JSON.stringify(cloud)) ?? new Api(cloud);
    apis.set(JSON.stringify(cloud), api);
    return { api, tags: tagsOf(request, store), note: noteOn(store, request.name), settleMs: patienceMs / 2 };
  }

  async function awaitAccess(request: Request, { api, note }: Order, signal: AbortSignal): Promise<void> {
    const progress = await note.require();
    const { serverId = '' } = progress;
    if (progress.access) return;
    const { fixed: address = '', floating } = addressesOf(await awaitActive(api, serverId, signal));
    const sshAddress = request.spec.jump ? address : (floating ?? address);
    const login = await loginAt(sshAddress, request);
    const hostKey = await awaitFirstLogin(login, () => liveServer(api, serverId), patienceMs, signal);
    await note.write({ ...progress, access: { address, sshAddress, hostKey } });
  }

  async function routeTo(request: Request): Promise<Route> {
    const { serverId, access } = await noteOn<Progress>(store, request.name).require();
    if (!serverId || !access) throw new HostLost(`The server ${request.name} never came up.`);
    const connect: Route['connect'] = async () => {
      const knownKeys = { trusted: [access.hostKey], revoked: [] };
      try {
        return await openShell({
          ...(await loginAt(access.sshAddress, request)),
          knownKeys,
          knownFrom: 'its first login',
        });
      } catch (error) {
        // Its address may belong to another server by now.
        await liveServer((await orderOf(request)).api, serverId);
        throw error;
      }
    };
    return { request, address: access.address, connect, folder: request.spec.folder };
  }

  return {
    async create(request, source, signal) {
      const order = await orderOf(request);
      // A key that cannot be read is refused before there is a server to pay for.
      await loginAt(request.name, request);
      const choices = await serverChoices(order.api, request.spec, signal);
      await placeInTurn(request, store, signal, () => orderServer(order, choices, signal));
      await awaitAccess(request, order, signal);
      return await hosts.prepare(await routeTo(request), source, signal);
    },
    open: async (request) => hosts.open(await routeTo(request)),
    async destroy(request) {
      hosts.disconnect(request.name);
      await giveUpTurn(request, store);
      if (!(await noteOn(store, request.name).read())) return;
      const order = await orderOf(request);
      await Promise.all((await serversOrdered(order)).map(({ id }) => deleteServer(order.api, id)));
      await order.note.remove();
    },
    close: async () => hosts.close(),
  };
}
