import fs from 'node:fs';
import { join } from 'node:path';
import { runInThisContext } from 'node:vm';
import { launch, ROOT } from '../../../support/sonde';
import { programsOf, startSandbox } from '../../sandbox/sandbox';

export const IMAGE = 'localhost/busybox:test';
export const NODE_IMAGE = 'localhost/node:test';
export const WORKER_FILES = join(ROOT, 'examples/kubernetes-worker');

/** The client is an ES module of a thousand files, which Node's own loader takes at once and jest's cannot. */
export function loadClient() {
  return runInThisContext('process').getBuiltinModule('module').createRequire(__filename)('@kubernetes/client-node');
}

/**
 * A real cluster of one node. Its kubeconfig has the contexts `admin`; `worker`, the current one, with only the roles
 * of examples/kubernetes-worker; `nobody`, with no role; and `stranger`, whose token is wrong.
 */
export async function startCluster() {
  const { folder, forward } = await startSandbox('kubernetes');
  const programs = join(programsOf('kubernetes'), 'conda/bin');
  const server = `https://127.0.0.1:${await forward(6443)}`;
  const env = {
    KUBECONFIG: join(folder, 'forwarded-kubeconfig'),
    KUBECACHEDIR: join(folder, 'forwarded-cache'),
    ...Object.fromEntries(['CACHE', 'CONFIG', 'DATA'].map((kind) => [`HELM_${kind}_HOME`, join(folder, 'helm')])),
    PATH: `${process.env.PATH}:${programs}`,
  };
  const users = { admin: { 'client-certificate': 'cert', 'client-key': 'key' }, stranger: { token: 'wrong' } };
  const writeKubeconfig = (current, path = env.KUBECONFIG) => {
    const contextOf = (name) => ({ cluster: 'test', user: name, namespace: name === 'admin' ? 'default' : 'sonde' });
    const kubeconfig = {
      'current-context': current,
      clusters: [{ name: 'test', cluster: { server, 'certificate-authority': 'cert' } }],
      users: Object.entries(users).map(([name, user]) => ({ name, user })),
      contexts: Object.keys(users).map((name) => ({ name, context: contextOf(name) })),
    };
    fs.writeFileSync(path, JSON.stringify(kubeconfig));
    return path;
  };
  const kubectl = async (...args) => {
    const { status, stdout, stderr } = await launch(join(programs, 'kubectl'), ['--context=admin', ...args], { env })
      .done;
    if (status !== 0) throw new Error(`kubectl ${args.join(' ')}: ${stderr}`);
    return stdout;
  };

  writeKubeconfig('admin');
  await kubectl('apply', '-f', join(WORKER_FILES, 'role.yaml'), '-f', join(WORKER_FILES, 'nodes-role.yaml'));
  await kubectl('wait', '--for=create', '--timeout=5m', '--namespace=sonde', 'serviceaccount/default');
  const loginAs = async (account) => ({
    token: await kubectl('create', 'token', '-n', 'sonde', '--duration=2h', account),
  });
  Object.assign(users, { worker: await loginAs('sonde-worker'), nobody: await loginAs('default') });
  writeKubeconfig('worker');

  let files = 0;
  const fileOf = (content) => {
    const path = join(folder, `object-${++files}.json`);
    fs.writeFileSync(path, JSON.stringify(content));
    return path;
  };
  const create = (object) => kubectl('create', '-f', fileOf({ apiVersion: 'v1', ...object }));
  const get = async (...args) => JSON.parse(await kubectl('get', '--output=json', ...args));
  return {
    /** For a worker, and the programs that its steps run. */
    env,
    kubectl,
    create,
    get,
    fileOf,
    /** Another kubeconfig, with this current context. */
    kubeconfigFor: (context, name = context) => writeKubeconfig(context, join(folder, `${name}-kubeconfig`)),
    podNames: async (...args) => (await get('pods', '-A', ...args)).items.map(({ metadata }) => metadata.name),
    /** A new namespace that is ready for pods, with these objects in it. */
    async addNamespace(name, ...objects) {
      const items = objects.map((object) => ({ apiVersion: 'v1', metadata: { name, namespace: name }, ...object }));
      await create({ kind: 'List', items: [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }, ...items] });
      await kubectl('wait', '--for=create', '--timeout=5m', '--namespace', name, 'serviceaccount/default');
    },
  };
}
