import { statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node';
import { messageOf } from '../../../shared/errors';
import { type Environment, HostRefused } from '../host';

/**
 * The worker's kubeconfig, or else its service account, with only the context to use: `named`, or else the one `used`
 * before if this worker has it, or else the current one. The library's own search ends by trying localhost.
 */
export function loginOf(environment: Environment, named?: string, used?: string): KubeConfig {
  const all = readKubeconfig(environment);
  const name = named ?? (used !== undefined && all.getContextObject(used) ? used : all.currentContext);
  const context = all.getContextObject(name);
  if (!context) {
    const problem = name ? `has no context "${name}"` : 'has no current context';
    const names = all.contexts.map((each) => each.name).join(', ') || 'none';
    throw new HostRefused(`The worker's kubeconfig ${problem}. Set "context" to one that it has: ${names}.`);
  }
  const cluster = all.getCluster(context.cluster);
  if (!cluster) throw new HostRefused(`The worker's kubeconfig lacks the cluster "${context.cluster}" of "${name}".`);
  // The library trusts the cluster's certificate authority only when there is a user.
  const user = all.getUser(context.user) ?? { name: context.user };
  const login = new KubeConfig();
  login.loadFromOptions({ clusters: [cluster], users: [user], contexts: [context], currentContext: name });
  return login;
}

/** As in kubectl, a missing or empty file is passed over, and the first file to define something wins. */
function readKubeconfig({ KUBECONFIG, HOME = '~', KUBERNETES_SERVICE_HOST }: Environment): KubeConfig {
  const paths = KUBECONFIG ? KUBECONFIG.split(delimiter) : [join(HOME, '.kube', 'config')];
  const files = paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.size).map(readFile);
  const merged = new KubeConfig();
  if (files.length > 0) {
    merged.loadFromOptions({
      clusters: files.flatMap(({ clusters }) => clusters),
      users: files.flatMap(({ users }) => users),
      contexts: files.flatMap(({ contexts }) => contexts),
      currentContext: files.find(({ currentContext }) => currentContext)?.currentContext ?? '',
    });
  } else if (KUBERNETES_SERVICE_HOST && !KUBECONFIG) merged.loadFromCluster();
  else throw new HostRefused(`The worker has no kubeconfig at ${paths.join(' or ')}. Set KUBECONFIG to one.`);
  return merged;
}

function readFile(path: string): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromFile(path);
    return config;
  } catch (error) {
    // The later lines of a YAML error quote the file, and so perhaps a token.
    throw new HostRefused(`The kubeconfig ${path} cannot be read: ${messageOf(error).split('\n')[0]}`);
  }
}
