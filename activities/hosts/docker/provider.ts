import type Docker from 'dockerode';
import pLimit from 'p-limit';
import type { HostContext, HostProvider, HostRequest } from '../host';
import { type HostRecord, hostRecord, tagsOf, unlessNotFound } from '../provisioning';
import { RemoteHosts, type Route } from '../remote/hosts';
import {
  ensureContainer,
  ensureNetwork,
  findContainer,
  openShell,
  removeNetworkIfUnused,
  runningContainer,
} from './container';
import { checkLimits, endpointOf, engineAt, ensureImage, infoOf } from './engine';

type Request = HostRequest<'docker'>;

export function createDockerProvider({ store, environment }: HostContext): HostProvider<'docker'> {
  const hosts = new RemoteHosts(store);
  const answered = new Set<string>();
  // The endpoint is recorded, since a later `sonde cleanup` may run with another DOCKER_HOST.
  const endpointUsed = ({ name }: Request): HostRecord<string> => hostRecord(store, name);

  // Networks change one at a time, since the engine may otherwise make two with one name.
  const networkChanges = pLimit(1);

  async function routeTo(request: Request, engine: Docker): Promise<Route> {
    const tags = tagsOf(request, store);
    const { address } = await runningContainer(engine, tags);
    return { request, address, connect: () => openShell(engine, tags) };
  }

  return {
    async create(request, source, signal) {
      const endpoint = endpointOf(request.spec, environment);
      const engine = engineAt(endpoint, environment);
      const tags = tagsOf(request, store);
      checkLimits(request.spec, await infoOf(engine, endpoint, answered.has(endpoint)));
      answered.add(endpoint);
      await ensureImage(engine, request.spec, environment, signal);
      signal.throwIfAborted();
      await endpointUsed(request).write(endpoint);
      await networkChanges(() => ensureNetwork(engine, tags));
      await ensureContainer(engine, request.spec, tags);
      return await hosts.prepare(await routeTo(request, engine), source, signal);
    },
    async open(request) {
      const engine = engineAt(await endpointUsed(request).require(), environment);
      return await hosts.open(await routeTo(request, engine));
    },
    async destroy(request) {
      hosts.disconnect(request.name);
      const endpoint = await endpointUsed(request).read();
      if (endpoint === undefined) return;
      const engine = engineAt(endpoint, environment);
      const tags = tagsOf(request, store);
      const found = await findContainer(engine, tags);
      if (found) await unlessNotFound(engine.getContainer(found.Id).remove({ force: true, v: true }));
      await networkChanges(() => removeNetworkIfUnused(engine, tags));
      await endpointUsed(request).remove();
    },
    close: async () => hosts.close(),
  };
}
