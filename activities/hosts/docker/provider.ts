import type Docker from 'dockerode';
import type { HostContext, HostProvider, HostRequest } from '../host';
import { type HostRecord, hostRecord, tagsOf, unlessNotFound } from '../provisioning';
import { RemoteHosts, type Route } from '../remote/hosts';
import { addressOf, type EngineAddress } from './address';
import { ensureContainer, findContainer, openShell, runningContainer } from './container';
import { checkLimits, connectTo, ensureImage, refuseIfSilent } from './engine';
import { ensureNetwork, removeNetworkIfUnused } from './network';

type Request = HostRequest<'docker'>;

export function createDockerProvider({ store, environment }: HostContext): HostProvider<'docker'> {
  const hosts = new RemoteHosts(store);
  /** Those that have answered, by their endpoint. */
  const engines = new Map<string, Docker>();
  // A later `sonde cleanup` may run with another DOCKER_HOST or context. 0.1.0 recorded the endpoint alone.
  const addressUsed = ({ name }: Request): HostRecord<EngineAddress | string> => hostRecord(store, name);

  async function connect(address: EngineAddress): Promise<Docker> {
    const engine = await connectTo(address, environment);
    engines.set(address.endpoint, engine);
    return engine;
  }

  async function engineAt(recorded: EngineAddress | string): Promise<Docker> {
    const address = typeof recorded === 'string' ? { endpoint: recorded } : recorded;
    return engines.get(address.endpoint) ?? (await connect(address));
  }

  async function routeTo(request: Request, engine: Docker): Promise<Route> {
    const tags = tagsOf(request, store);
    const { address } = await runningContainer(engine, tags);
    return { request, address, connect: () => openShell(engine, tags) };
  }

  return {
    async create(request, source, signal, onWait) {
      const address = addressOf(request.spec.endpoint, environment);
      // It connects anew, since the engine may have been upgraded during the study.
      const engine = await connect(address).catch((error) =>
        engines.has(address.endpoint) ? Promise.reject(error) : refuseIfSilent(address, error),
      );
      const tags = tagsOf(request, store);
      checkLimits(request.spec, await engine.info());
      await ensureImage(engine, request.spec, environment, signal);
      signal.throwIfAborted();
      await addressUsed(request).write(address);
      await ensureNetwork(engine, tags, { signal, onWait });
      await ensureContainer(engine, request.spec, tags);
      return await hosts.prepare(await routeTo(request, engine), source, signal);
    },
    async open(request) {
      const engine = await engineAt(await addressUsed(request).require());
      return await hosts.open(await routeTo(request, engine));
    },
    async destroy(request) {
      hosts.disconnect(request.name);
      const address = await addressUsed(request).read();
      if (address === undefined) return;
      const engine = await engineAt(address);
      const tags = tagsOf(request, store);
      const found = await findContainer(engine, tags);
      if (found) await unlessNotFound(engine.getContainer(found.Id).remove({ force: true, v: true }));
      await removeNetworkIfUnused(engine, tags);
      await addressUsed(request).remove();
    },
    close: async () => hosts.close(),
  };
}
