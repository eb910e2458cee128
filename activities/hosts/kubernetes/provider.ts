import type { HostContext, HostProvider, HostRequest } from '../host';
import { releasePoolLocks, withPoolLocks } from '../pool-lock';
import { type HostRecord, hostRecord, tagsOf } from '../provisioning';
import { RemoteHosts, type Route } from '../remote/hosts';
import { loginOf } from './login';
import { Namespace } from './namespace';
import { Placement } from './placement';
import { Pod } from './pod';

type Request = HostRequest<'kubernetes'>;

/** Where a pod was made. It is recorded, since the kubeconfig's current context may be another by the time it goes. */
interface Site {
  readonly context: string;
  readonly server: string;
  readonly namespace: string;
}

export function createKubernetesProvider({ store, environment }: HostContext): HostProvider<'kubernetes'> {
  const hosts = new RemoteHosts(store);
  const recordOf = ({ name }: Request): HostRecord<Site> => hostRecord(store, name);
  // A login is kept while the kubeconfig says the same, since it holds the token that a plugin took seconds to get.
  const namespaces = new Map<string, Namespace>();
  // A study stays where it began, though its user goes on to work in another context or namespace.
  const sitesOfStudies = new Map<string, Site>();

  function podOf(request: Request, site?: Site): Pod {
    const login = loginOf(environment, request.spec.context, site?.context);
    const name = site?.namespace ?? request.spec.namespace ?? login.contexts[0].namespace ?? 'default';
    const key = `${name} ${login.exportConfig()}`;
    const namespace = namespaces.get(key) ?? new Namespace(login, name);
    namespaces.set(key, namespace);
    return new Pod(namespace, tagsOf(request, store));
  }

  function routeTo(request: Request, pod: Pod, address: string): Route {
    return { request, address, connect: () => pod.openShell(), folder: request.spec.folder };
  }

  return {
    async create(request, source, signal, onWait) {
      const waiting = { signal, onWait };
      const studyKey = JSON.stringify([request.studyId, request.spec.context, request.spec.namespace]);
      const pod = podOf(request, (await recordOf(request).read()) ?? sitesOfStudies.get(studyKey));
      const { login, server, name: namespace } = pod.namespace;
      const site = { context: login.currentContext, server, namespace };
      await pod.namespace.checkAccess();
      await recordOf(request).write(site);
      await withPoolLocks(request, store, waiting, () => new Placement(pod, request, waiting).run());
      const address = await pod.awaitStart(waiting);
      sitesOfStudies.set(studyKey, site);
      return await hosts.prepare(routeTo(request, pod, address), source, signal);
    },
    async open(request) {
      const pod = podOf(request, await recordOf(request).require());
      return await hosts.open(routeTo(request, pod, (await pod.living()).status?.podIP ?? ''));
    },
    async destroy(request) {
      hosts.disconnect(request.name);
      await releasePoolLocks(request, store);
      const site = await recordOf(request).read();
      if (!site) return;
      const pod = podOf(request, site);
      const { login, server } = pod.namespace;
      // On what may be another cluster, finding no pod does not show that it is gone.
      if (!(await pod.remove()) && login.currentContext !== site.context && server !== site.server) {
        throw new Error(`it was made at ${site.server} with the context "${site.context}", which this worker lacks`);
      }
      await recordOf(request).remove();
    },
    close: async () => hosts.close(),
  };
}
