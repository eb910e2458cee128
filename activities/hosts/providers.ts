import type { HostKind } from '../../shared/study/hosts/kinds';
import type { HostContext, HostProvider } from './host';

type ProviderLoader<Kind extends HostKind> = (context: HostContext) => Promise<HostProvider<Kind>>;

/** Each kind is loaded when a study first uses it, so a worker pays only for the libraries that it needs. */
const LOADERS: { readonly [Kind in HostKind]: ProviderLoader<Kind> } = {
  local: async (context) =>
    (require('./local/provider') as typeof import('./local/provider')).createLocalProvider(context),
  ssh: async (context) => (require('./ssh/provider') as typeof import('./ssh/provider')).createSshProvider(context),
  docker: async (context) =>
    (require('./docker/provider') as typeof import('./docker/provider')).createDockerProvider(context),
  kubernetes: async (context) =>
    (require('./kubernetes/provider') as typeof import('./kubernetes/provider')).createKubernetesProvider(context),
  openstack: async (context) =>
    (require('./openstack/provider') as typeof import('./openstack/provider')).createOpenstackProvider(context),
  script: async (context) =>
    (require('./script/provider') as typeof import('./script/provider')).createScriptProvider(context),
};

export interface HostProviders {
  of(kind: HostKind): Promise<HostProvider>;
  close(): Promise<void>;
}

export function createHostProviders(context: HostContext): HostProviders {
  const loaded = new Map<HostKind, Promise<HostProvider>>();
  return {
    of(kind) {
      const provider = loaded.get(kind) ?? (LOADERS[kind](context) as Promise<HostProvider>);
      loaded.set(kind, provider);
      return provider;
    },
    async close() {
      await Promise.all([...loaded.values()].map(async (provider) => (await provider).close()));
    },
  };
}
