import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { createKubernetesProvider } from '../../../activities/hosts/kubernetes/provider';
import { describeHostContract } from '../../hosts/contract';
import { describeMemoryContract } from '../../hosts/memory-contract';
import { eventually } from '../../support/eventually';
import { temporaryFolder } from '../../support/folders';
import { outputOf, requestFor, runOn } from '../../support/hosts';
import { devProject, ROOT } from '../../support/sonde';
import { IMAGE, NODE_IMAGE, startCluster, WORKER_FILES } from './support/cluster';
import { deploymentOf, newContext, specOf, tracked } from './support/worker';

jest.mock('@kubernetes/client-node', () => require('./support/cluster').loadClient());
jest.setTimeout(900_000);

const PATIENCE_MS = 600_000;
const GPU = 'example.com/gpu';

let cluster;

const hostWith = (fields = {}) => ({ kind: 'kubernetes', image: IMAGE, node_wait: '1ms', ...fields });
const specWith = (fields = {}, configuration = {}) => specOf(hostWith(fields), configuration);
const mounting = (path, mountPath = path) => ({
  volumes: [{ name: 'shared', hostPath: { path } }],
  containers: [{ name: 'main', volumeMounts: [{ name: 'shared', mountPath }] }],
});

beforeAll(async () => {
  cluster = await startCluster();
});

async function fixtureWith(fields) {
  const context = await newContext(cluster.env);
  return { spec: specWith(fields), newProvider: () => createKubernetesProvider(context) };
}

describeHostContract('A busybox pod', () => fixtureWith({}));
describeMemoryContract('A busybox pod', () => fixtureWith({ memory_mb: 64 }));

describe('Kubernetes hosts', () => {
  /** These tests mostly wait for the cluster, so they run at once, each with a worker and a store of its own. */
  const withWorker = (title, body) =>
    test.concurrent(title, async () => {
      const context = await newContext(cluster.env);
      const worker = tracked(createKubernetesProvider(context));
      await body(worker, context).finally(() => worker.end());
      expect(await cluster.podNames(`--selector=sonde.store=${context.store.id}`)).toEqual([]);
    });
  const failure = (name, message) => ({ name, message: expect.stringMatching(message) });
  const podOf = ({ name }) => cluster.get('pod', name, '-n', 'sonde');

  /** The second host must say what it waits for, and get its place once the first has gone. */
  async function expectTurns(worker, spec, reason) {
    const [first, second] = [requestFor(spec), requestFor(spec)];
    await worker.create(first);
    const { created, waits } = await worker.begin(second);
    expect([...waits]).toEqual([expect.stringMatching(reason)]);
    await worker.provider.destroy(first);
    expect(await outputOf(await created, 'hostname')).toBe(`${second.name}\n`);
    return second;
  }

  withWorker(
    'a pod has its size, its tags, an expiry, the rest of its spec, and counters of its own',
    async (worker) => {
      await cluster.create({ kind: 'Secret', metadata: { name: 'key', namespace: 'sonde' }, stringData: { key: 'k' } });
      const pod = {
        nodeSelector: { 'kubernetes.io/os': { from: 'os' } },
        volumes: [{ name: 'key', projected: { sources: [{ secret: { name: 'key' } }] } }],
        containers: [{ name: 'main', volumeMounts: [{ name: 'key', mountPath: '/key' }] }],
      };
      const fields = { cpus: 'cores / 8', memory_mb: 64, pod, labels: { team: 'speed' } };
      const request = { ...requestFor(specWith(fields, { cores: 2, os: 'linux' })), studyId: 'nightly 03:00Z/' };
      const host = await worker.create(request);
      const { metadata, spec, status } = await podOf(request);
      const size = { cpu: '250m', memory: '64Mi' };
      expect(spec.containers[0].resources).toEqual({ requests: size, limits: size });
      expect(metadata).toMatchObject({
        labels: { team: 'speed', 'sonde.study': 'nightly-03-00Z' },
        annotations: { 'sonde.study': request.studyId, 'sonde.expires': new Date(request.expiresAtMs).toISOString() },
      });
      expect([status.podIP, spec.activeDeadlineSeconds <= 3600]).toEqual([host.address, true]);
      const script = 'cat /key/key; test ! -e /var/run/secrets; cat /sys/fs/cgroup/cpu/cpu.cfs_quota_us';
      expect(await outputOf(host, script)).toBe('k25000\n');
      const counters = await host.readCounters();
      expect(counters.find(({ name }) => name === 'cpu_cores').isMachineWide).toBe(false);
      expect(counters.find(({ name }) => name === 'memory_mb').value).toBeLessThan(64);
      // The shell of a closed connection must not stay in the pod.
      await worker.provider.close();
      const reopened = await worker.provider.open(request);
      await eventually(async () => (await outputOf(reopened, "ps -o ppid,args | grep -c '^ *0 sh$'")) === '1\n');
    },
  );

  withWorker('a container that dies whole for memory is infeasible', async (worker) => {
    const host = await worker.create(requestFor(specWith({ cpus: 0.25, memory_mb: 32 })));
    // On cgroup v2 the kernel ends all of a pod's processes together. Here it is made to choose the first.
    const script = 'echo 1000 > /proc/1/oom_score_adj; echo 0 > /proc/self/oom_score_adj; tail /dev/zero';
    await expect(runOn(host, script)).rejects.toMatchObject(failure('HostInfeasible', /ran out of memory/));
  });

  withWorker('a pod that is evicted during a job is a lost host, though it once lost a process', async (worker) => {
    const request = requestFor(specWith({ cpus: 0.25, memory_mb: 32 }));
    const host = await worker.create(request);
    expect(await runOn(host, 'tail /dev/zero')).toMatchObject({ ending: 'out-of-memory' });
    const eviction = cluster.fileOf({ apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: request.name } });
    const path = `/api/v1/namespaces/sonde/pods/${request.name}/eviction`;
    const onOutput = () => void cluster.kubectl('create', '--raw', path, '-f', eviction);
    await expect(runOn(host, 'echo begun; sleep 600', { onOutput })).rejects.toMatchObject(
      failure('HostLost', /evicted|gone/),
    );
  });

  withWorker('a pod waits for a device that another holds, and for no longer than it is told', async (worker) => {
    const status = { capacity: { [GPU]: '1' }, allocatable: { [GPU]: '1' } };
    await cluster.kubectl('patch', 'node', 'node', '--subresource=status', '-p', JSON.stringify({ status }));
    const gpus = (count) => ({ containers: [{ name: 'main', resources: { limits: { [GPU]: count } } }] });
    await expectTurns(worker, specWith({ pod: gpus(1), node_wait: '1h' }), /^a node .*Insufficient example.com\/gpu/);
    await expect(worker.create(requestFor(specWith({ pod: gpus(2) })))).rejects.toMatchObject(
      failure('HostInfeasible', /even on empty nodes.*Insufficient example.com\/gpu/),
    );
    const other = tracked(createKubernetesProvider(await newContext(cluster.env)));
    const error = await other.create(requestFor(specWith({ pod: gpus(1), room_wait: '1s' }))).catch((thrown) => thrown);
    await other.end();
    expect(error).toMatchObject(failure('HostLost', /room_wait/));
  });

  withWorker('a pod that is too large waits for a node that an autoscaler has announced', async (worker) => {
    const request = requestFor(specWith({ cpus: 4096, node_wait: '1h' }));
    for (const [spec, reason] of [
      [request.spec, /^a node .*Insufficient cpu/],
      [{ ...request.spec, node_wait: 1 }, /^a new node$/],
    ]) {
      const cancel = new AbortController();
      const { created, waits } = await worker.begin({ ...request, spec }, cancel.signal);
      await eventually(() => [...waits].some((what) => reason.test(what)));
      cancel.abort();
      await expect(created).rejects.toMatchObject({ name: 'AbortError' });
      const { name, namespace, uid } = (await podOf(request)).metadata;
      const involvedObject = { kind: 'Pod', name, namespace, uid };
      const metadata = { generateName: 'scale-up', namespace };
      await cluster.create({ kind: 'Event', metadata, involvedObject, reason: 'TriggeredScaleUp' });
    }
  });

  withWorker('pods take turns within a quota, and those that pass all of it are infeasible', async (worker) => {
    await cluster.addNamespace(
      'quota',
      { kind: 'ResourceQuota', spec: { hard: { 'limits.memory': '100Mi' } } },
      { kind: 'LimitRange', spec: { limits: [{ type: 'Container', max: { cpu: '500m' } }] } },
    );
    await cluster.kubectl('wait', '-n', 'quota', 'quota/quota', '--timeout=5m', '--for=jsonpath={.status.used}');
    const inQuota = (fields) => specWith({ context: 'admin', namespace: 'quota', cpus: 0.1, memory_mb: 64, ...fields });
    await expectTurns(worker, inQuota(), /^room in the quota of the namespace "quota"$/);
    for (const [request, reason] of [
      [deploymentOf(inQuota(), 2)[0], /more than the whole quota.*limits.memory=100Mi/],
      [requestFor(inQuota({ cpus: 1 })), /maximum cpu usage/],
    ]) {
      await expect(worker.create(request)).rejects.toMatchObject(failure('HostInfeasible', reason));
      await worker.provider.destroy(request);
    }
  });

  withWorker('pods that would each fit a node, but never all at once, are infeasible', async (worker) => {
    const kibibytes = Number.parseInt((await cluster.get('node', 'node')).status.allocatable.memory, 10);
    const [first, second] = deploymentOf(specWith({ memory_mb: Math.round((0.6 * kibibytes) / 1024) }), 2);
    await worker.create(first);
    await expect(worker.create(second)).rejects.toMatchObject(failure('HostInfeasible', /Insufficient memory/));
  });

  for (const [title, fields, message] of [
    ['an unknown context', { context: 'staging' }, /no context "staging".*admin, stranger/],
    ['a wrong token', { context: 'stranger' }, /cannot log in to https:.*"stranger": Unauthorized/],
    ['an unknown namespace', { context: 'admin', namespace: 'nowhere' }, /"nowhere" not found/],
    ["a namespace outside the worker's role", { namespace: 'default' }, /"default".*needs permission to create pods/],
    ['an image that cannot be pulled', { image: 'localhost/none:test' }, /localhost\/none:test cannot be pulled/],
    ['a name that no image can have', { image: 'No Image' }, /No Image cannot be pulled/],
    ['a misspelt key of the pod', { pod: { nodeSelecter: {} } }, /unknown field "spec.nodeSelecter"/],
    ['a selector that no node matches', { pod: { nodeSelector: { disk: 'tape' } } }, /No node suits.*selector/],
    [
      'a volume claim that does not exist',
      { pod: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'none' } }] } },
      /persistentvolumeclaim "none" not found/,
    ],
    [
      'an image without a shell',
      { pod: { containers: [{ name: 'main', env: [{ name: 'PATH', value: '/none' }] }] } },
      /cannot be started with sh/,
    ],
    [
      'a volume of a secret that does not exist',
      { pod: { ...mounting('/key'), volumes: [{ name: 'shared', secret: { secretName: 'none' } }] } },
      /secret "none" not found/,
    ],
  ]) {
    withWorker(`${title} is refused`, (worker) => worker.expectRefusal(requestFor(specWith(fields)), message));
  }

  withWorker("a login is told of every permission that it lacks, which are those of the worker's role", (worker) => {
    const objects = parseAllDocuments(readFileSync(join(WORKER_FILES, 'role.yaml'), 'utf8')).map((each) => each.toJS());
    const { rules } = objects.find(({ kind }) => kind === 'Role');
    const granted = rules.flatMap(({ resources, verbs }) => verbs.map((verb) => `${verb} ${resources}`));
    return worker.expectRefusal(requestFor(specWith({ context: 'nobody' })), `permission to ${granted.join(', ')}.`);
  });

  withWorker('a kubeconfig that is missing or broken is refused, and never quoted', async (worker, { environment }) => {
    const folder = temporaryFolder({ empty: '', broken: 'users: [{token: hunter2\n  x' });
    environment.KUBECONFIG = `${folder}/none:${folder}/empty`;
    await worker.expectRefusal(requestFor(specWith()), /no kubeconfig at .*none or .*empty/);
    environment.KUBECONFIG = `${folder}/broken`;
    await worker.expectRefusal(requestFor(specWith()), /^(?!.*hunter2).*broken cannot be read/s);
  });

  withWorker("someone else's pod of the same name is left alone", async (worker) => {
    const request = requestFor(specWith());
    const spec = { schedulerName: 'none', containers: [{ name: 'main', image: IMAGE }] };
    await cluster.create({ kind: 'Pod', metadata: { name: request.name, namespace: 'sonde' }, spec });
    await worker.expectRefusal(request, /is not this study's/);
    expect(await cluster.kubectl('delete', 'pod', request.name, '-n', 'sonde')).toContain('deleted');
  });

  withWorker('a study and its pods stay in their context when the current one changes', async (worker, context) => {
    context.environment.KUBECONFIG = cluster.kubeconfigFor('worker', 'changing');
    const requests = [requestFor(specWith()), requestFor(specWith())];
    await worker.create(requests[0]);
    cluster.kubeconfigFor('stranger', 'changing');
    await worker.create(requests[1]);
    const restarted = createKubernetesProvider(context);
    await Promise.all(requests.map((request) => restarted.destroy(request)));
  });

  withWorker(
    'a worker in a pod logs in with its service account, and makes pods in its own namespace',
    async (worker) => {
      const host = await worker.create(
        requestFor(specWith({ image: NODE_IMAGE, pod: { ...mounting(ROOT), serviceAccountName: 'sonde-worker' } })),
      );
      const inner = requestFor(specWith());
      const command = ['node', join(__dirname, 'support/in-cluster.js'), JSON.stringify(inner)];
      expect(await runOn(host, command)).toMatchObject({ exitStatus: 0, stdout: `${inner.name}\n` });
      await cluster.kubectl('apply', '--dry-run=server', '-f', join(WORKER_FILES, 'worker.yaml'));
    },
  );
});

describe('Studies on Kubernetes', () => {
  let place;

  async function run(name, file, ...settings) {
    const flags = settings.flatMap((setting) => ['--set', setting]);
    const { status, stderr } = await place.sonde('run', file, '--no-worker', '--out', name, ...flags);
    const [store, [, id]] = [await place.store(), /^Study (\S+)/m.exec(stderr) ?? []];
    const ledger = (await store.ledger.list()).filter(({ studyId }) => studyId === id);
    expect([ledger, await cluster.podNames(`--selector=sonde.study=${id}`)]).toEqual([[], []]);
    return { status, stderr, samples: await store.samples.list(id), traces: await store.traces.list(id) };
  }
  const example = (name) => join(ROOT, 'examples', name, 'study.yaml');

  beforeAll(async () => {
    place = await devProject({}, { env: { ...cluster.env, KUBECONFIG: cluster.kubeconfigFor('admin') } });
  });

  test.concurrent('the cluster example runs with only hosts: added, and records telemetry', async () => {
    const hosts = { default: hostWith({ image: NODE_IMAGE, context: 'worker', memory_mb: 256 }) };
    const result = await run('cluster', example('cluster'), `hosts=${JSON.stringify(hosts)}`, 'budget=2');
    expect(result).toMatchObject({ status: 0, samples: [{ status: 'ok' }, { status: 'ok' }] });
    expect(new Set(result.traces.map(({ replica }) => replica)).size).toBeGreaterThan(1);
    expect(result.traces[0].trace.columns.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['cpu_cores', 'kernel_cores', 'memory_mb', 'net_in_mb_s']),
    );
  });

  test.concurrent('the Helm example measures a release, and uninstalls it', async () => {
    const images = [`env.IMAGE=${NODE_IMAGE}`, `hosts.cluster.image=${NODE_IMAGE}`];
    const result = await run('helm', example('helm'), ...images, 'budget=1', 'space.replicas=[1]');
    expect(result).toMatchObject({ status: 0, samples: [{ status: 'ok', metrics: { mean_ms: expect.any(Number) } }] });
    expect((await cluster.get('deployments,services,secrets', '--selector=provider!=kubernetes')).items).toEqual([]);
  });

  test.concurrent('a wrong image stops a study before its first sample', async () => {
    const { status, stderr, samples } = await run(
      'image',
      example('hosts/kubernetes'),
      'hosts.default.image=localhost/none:test',
    );
    expect({ status, stderr, samples }).toEqual({
      status: 1,
      stderr: expect.stringMatching(/none:test cannot be pulled/),
      samples: [],
    });
  });

  // It kills the worker, so it has a group of its own, which runs after the others.
  describe('with faults', () => {
    test('a study survives deleted pods and a killed worker, with an exact budget', async () => {
      const gate = temporaryFolder();
      const study = {
        ...{ space: { memory_mb: [32, 64, 1e8] }, budget: 3, sampler: { batch: 3 }, parallel: 3, phases: false },
        metrics: { size: {} },
        hosts: { default: hostWith({ context: 'worker', memory_mb: 'memory_mb', pod: mounting(gate, '/gate') }) },
        run: 'touch "/gate/$SONDE_HOST"; until [ -e /gate/open ]; do sleep 0.2; done; echo "size=$memory_mb" > "$SONDE_METRICS"',
      };
      const running = run('faults', place.write('faults/study.yaml', study));
      const begun = (count) => eventually(() => readdirSync(gate).length === count && readdirSync(gate), PATIENCE_MS);
      const [first, second] = await begun(2);
      await cluster.kubectl('delete', 'pod', '-n', 'sonde', first);
      await begun(3);
      await place.dev.kill();
      await cluster.kubectl('delete', 'pod', '-n', 'sonde', second);
      await place.startWorker();
      writeFileSync(join(gate, 'open'), '');
      const { status, samples } = await running;
      const outcomes = samples.map((sample) => [sample.configuration.memory_mb, sample.status, sample.metrics?.size]);
      expect([status, outcomes.sort(([one], [other]) => one - other)]).toEqual([
        0,
        [
          [32, 'ok', 32],
          [64, 'ok', 64],
          [1e8, 'infeasible', undefined],
        ],
      ]);
      expect(await cluster.podNames()).toEqual([]);
    });
  });
});
