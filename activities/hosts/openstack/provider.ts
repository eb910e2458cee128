import { type HostContext, HostLost, type HostProvider, type HostRequest } from '../host';
import { releasePoolLocks, withPoolLocks } from '../pool-lock';
import { hostRecord, tagsOf } from '../provisioning';
import { LOST_AFTER_MS, RemoteHosts, type Route } from '../remote/hosts';
import { openShell } from '../ssh/connect';
import { type Login, loginTo } from '../ssh/login';
import { Api } from './api';
import { serverChoices } from './choices';
import { cloudOf } from './cloud';
import { type OrderedServer, orderServer, type ServerOrder, serversOrdered } from './order';
import { addressesOf, awaitActive, awaitFirstLogin, deleteServer, liveServer } from './servers';

type Request = HostRequest<'openstack'>;

export function createOpenstackProvider(context: HostContext, lostAfterMs = LOST_AFTER_MS): HostProvider<'openstack'> {
  const { store, environment } = context;
  const hosts = new RemoteHosts(store, lostAfterMs);
  const apis = new Map<string, Api>();
  const loginAt = (host: string, { spec }: Request): Promise<Login> =>
    loginTo({ host }, { user: 'root', ...spec }, environment);

  async function orderOf(request: Request): Promise<ServerOrder> {
    const cloud = await cloudOf(request.spec, environment);
    const api = apis.get(JSON.stringify(cloud)) ?? new Api(cloud);
    apis.set(JSON.stringify(cloud), api);
    return {
      api,
      tags: tagsOf(request, store),
      record: hostRecord(store, request.name),
      listingDelayMs: lostAfterMs / 2,
    };
  }

  async function awaitAccess(request: Request, { api, record }: ServerOrder, signal: AbortSignal): Promise<void> {
    const progress = await record.require();
    const { serverId = '' } = progress;
    if (progress.access) return;
    const { fixed: address = '', floating } = addressesOf(await awaitActive(api, serverId, signal));
    const sshAddress = request.spec.jump ? address : (floating ?? address);
    const login = await loginAt(sshAddress, request);
    const hostKey = await awaitFirstLogin(login, () => liveServer(api, serverId), lostAfterMs, signal);
    await record.write({ ...progress, access: { address, sshAddress, hostKey } });
  }

  async function routeTo(request: Request): Promise<Route> {
    const { serverId, access } = await hostRecord<OrderedServer>(store, request.name).require();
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
    async create(request, source, signal, onWait) {
      const order = await orderOf(request);
      // A key that cannot be read is refused before there is a server to pay for.
      await loginAt(request.name, request);
      const choices = await serverChoices(order.api, request.spec, signal);
      const waiting = { signal, onWait };
      await withPoolLocks(request, store, waiting, () => orderServer(order, choices, waiting));
      await awaitAccess(request, order, signal);
      return await hosts.prepare(await routeTo(request), source, signal);
    },
    open: async (request) => hosts.open(await routeTo(request)),
    async destroy(request) {
      hosts.disconnect(request.name);
      await releasePoolLocks(request, store);
      if (!(await hostRecord(store, request.name).read())) return;
      const order = await orderOf(request);
      await Promise.all((await serversOrdered(order)).map(({ id }) => deleteServer(order.api, id)));
      await order.record.remove();
    },
    close: async () => hosts.close(),
  };
}
