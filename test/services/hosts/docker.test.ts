import { execFileSync } from 'node:child_process';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { createDockerProvider } from '../../../activities/hosts/docker/provider';
import { describeHostContract } from '../../hosts/contract';
import { describeMemoryContract } from '../../hosts/memory-contract';
import { afterFile } from '../../support/cleanup';
import { eventually } from '../../support/eventually';
import { temporaryFolder } from '../../support/folders';
import { outputOf, requestFor, runOn } from '../../support/hosts';
import { project } from '../../support/sonde';
import { programsOf } from '../sandbox/sandbox';
import { makeCertificate } from './support/certificate';
import { IMAGE, REGISTRY, REGISTRY_LOGIN, startEngine } from './support/engine';
import { listen } from './support/sshd';
import { deploymentOf, newContext, specOf, tracked } from './support/worker';

const PUBLISHED_IMAGE = `${REGISTRY}/published:1`;

let docker;

const specWith = (fields = {}, configuration = {}) =>
  specOf({ kind: 'docker', image: IMAGE, endpoint: docker.endpoint, ...fields }, configuration);

beforeAll(async () => {
  docker = await startEngine('docker');
  await docker.addImage(IMAGE);
});

describeHostContract('A busybox container', async () => {
  const context = await newContext();
  return { spec: specWith(), newProvider: () => createDockerProvider(context) };
});

describeMemoryContract('A container', async () => {
  const context = await newContext();
  return { spec: specWith({ memory_mb: 64 }), newProvider: () => createDockerProvider(context) };
});

test('a run that lost a child for want of memory is infeasible, though it exited with 0', async () => {
  const place = project();
  place.write('study.yaml', {
    ...{ space: { memory: [16, 256] }, budget: 2, phases: false, telemetry: false },
    hosts: { default: { kind: 'docker', image: IMAGE, endpoint: docker.endpoint, memory_mb: 'memory' } },
    run: 'head -c 40000000 /dev/zero | tail -n 1 | wc -c',
  });
  expect((await place.sonde('run', 'study.yaml', '--out', 'out')).status).toBe(0);
  const store = await place.store();
  const samples = await store.samples.list((await store.runs.list()).find(({ kind }) => kind === 'study').id);
  const statuses = Object.fromEntries(samples.map(({ configuration, status }) => [configuration.memory, status]));
  expect([statuses, await docker.resources()]).toEqual([{ 16: 'infeasible', 256: 'ok' }, []]);
});

describe('Docker hosts', () => {
  let environment;
  let worker;
  const inspect = ({ name }) => docker.engine.getContainer(name).inspect();

  beforeEach(async () => {
    const context = await newContext({ DOCKER_HOST: docker.endpoint, PULL_PASSWORD: REGISTRY_LOGIN.password });
    environment = context.environment;
    worker = tracked(createDockerProvider(context));
  });
  afterEach(async () => {
    await worker.end();
    expect(await docker.resources()).toEqual([]);
  });

  test('a container has its limits from the dimensions, its tags, and counters of its own', async () => {
    const request = requestFor(specWith({ endpoint: undefined, cpus: 'cores / 8', memory_mb: 64 }, { cores: 2 }));
    const host = await worker.create(request);
    expect((await inspect(request)).Config.Labels).toMatchObject({
      'sonde.study': request.studyId,
      'sonde.expires': new Date(request.expiresAtMs).toISOString(),
    });
    const limits =
      'cd /sys/fs/cgroup; cat cpu.max memory.max 2>/dev/null || cat cpu/cpu.cfs_[qp]* memory/memory.limit_in_bytes';
    expect((await outputOf(host, limits)).match(/\d+/g).sort()).toEqual(['100000', '25000', '67108864']);
    const counters = await host.readCounters();
    const machineWide = counters.filter(({ isMachineWide }) => isMachineWide).map(({ name }) => name);
    expect(machineWide).toEqual(['machine_cores', 'machine_busy_cores']);
    expect(counters).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ name: 'cpu_limit_cores', value: 0.25 }),
        expect.objectContaining({ name: 'memory_limit_mb', value: 64 }),
        expect.objectContaining({ name: 'cpu_throttled_share' }),
        expect.objectContaining({ name: 'cpu_wait_cores' }),
      ]),
    );
    expect(counters.find(({ name }) => name === 'memory_mb').value).toBeLessThan(64);
  });

  test('a plain kill is not taken for one for memory', async () => {
    const host = await worker.create(requestFor(specWith({ memory_mb: 32 })));
    expect(await runOn(host, 'kill -9 $$')).toMatchObject({ ending: 'exited', exitStatus: 137 });
  });

  test('a container that dies whole for want of memory is infeasible', async () => {
    const host = await worker.create(requestFor(specWith({ memory_mb: 16 })));
    // The engine hears of a kill and of the container's end in no fixed order, so it is told of one beforehand.
    await runOn(host, 'tail /dev/zero');
    // A file in memory belongs to no process, so the kernel ends one process after another.
    const script =
      'echo 1000 > /proc/1/oom_score_adj; echo 0 > /proc/self/oom_score_adj; cat /dev/zero > /dev/shm/full';
    await expect(runOn(host, script)).rejects.toMatchObject({ name: 'HostInfeasible' });
  });

  test('an engine out of addresses is waited for while deployments hold some, and refused otherwise', async () => {
    const first = requestFor(specWith());
    await worker.create(first);
    const foreign = [];
    const fill = async () => {
      for (;;) foreign.push(await docker.engine.createNetwork({ Name: `foreign-${foreign.length}` }));
    };
    try {
      await expect(fill()).rejects.toThrow('address pool');
      const second = requestFor(specWith());
      const { created, waits } = await worker.begin(second);
      expect([...waits]).toEqual(['a free network of its Docker engine']);
      await worker.provider.destroy(first);
      await created;
      await worker.provider.destroy(second);
      await expect(fill()).rejects.toThrow('address pool');
      await worker.expectRefusal(requestFor(specWith()), /no addresses left.*default-address-pools/);
    } finally {
      for (const network of foreign) await network.remove();
    }
  });

  test("the docker command's context is used, with its certificates, and every call names a version", async () => {
    const { cert, key, certFile, keyFile } = makeCertificate();
    let sent = '';
    const gateway = createServer({ cert, key, ca: cert, requestCert: true, allowHalfOpen: true }, (outer) => {
      outer.on('data', (bytes) => {
        sent += bytes;
      });
      pipeline(outer, connect(docker.socketPath), outer, () => undefined);
    });
    afterFile(() => gateway.close());
    const host = `host=tcp://127.0.0.1:${await listen(gateway)},ca=${certFile},cert=${certFile},key=${keyFile}`;
    const env = { DOCKER_CONFIG: join(environment.HOME, '.docker') };
    const context = (...words) =>
      execFileSync(join(programsOf('docker'), 'root/usr/bin/docker'), ['context', ...words], { env, stdio: 'ignore' });
    context('create', 'secure', '--docker', host);
    context('create', 'down', '--docker', `host=unix://${docker.socketPath}.none`);
    context('use', 'secure');
    const request = () => requestFor(specWith({ endpoint: undefined }));
    environment.DOCKER_CONTEXT = 'down';
    await worker.create(request());
    environment.DOCKER_HOST = '';
    await worker.expectRefusal(request(), /No Docker engine answers at .*none \(of the Docker context "down"\)/);
    environment.DOCKER_CONTEXT = 'misspelt';
    await worker.expectRefusal(request(), /no Docker context "misspelt"/);
    environment.DOCKER_CONTEXT = '';
    expect(await outputOf(await worker.create(request()), 'echo in')).toBe('in\n');
    const firstSteps = [...sent.matchAll(/(?:GET|POST) \/([^/ ]+)/g)].map(([, step]) => step);
    expect([...new Set(firstSteps)]).toEqual(['version', 'v1.41']);
    // The host is destroyed where it was made, whatever the context is by then.
    environment.DOCKER_CONTEXT = 'down';
  });

  test.each([500, 503, 504])('a pull that the registry answers with %d may be tried again', async (status) => {
    const registry = { username: REGISTRY_LOGIN.username, password: 'PULL_PASSWORD' };
    const creating = worker.create(requestFor(specWith({ image: `${REGISTRY}/status-${status}:1`, registry })));
    await expect(creating).rejects.toMatchObject({ name: 'Error', message: expect.stringMatching(`: ${status} `) });
  });

  test("a deployment's containers share a network of their own, which goes with the last of them", async () => {
    const requests = [...deploymentOf(specWith(), 2), requestFor(specWith())];
    const [server, client] = await Promise.all(requests.map((request) => worker.create(request)));
    await server.startService({ id: 'web', command: 'echo hello > index.html; exec httpd -f -p 80', env: {} });
    await eventually(() => client.answersHttp(`http://${server.address}/`));
    const networks = await Promise.all(
      requests.map(async (request) => Object.keys((await inspect(request)).NetworkSettings.Networks)),
    );
    expect(networks).toEqual(requests.map(({ deployment }) => [deployment]));
    await worker.provider.destroy(requests[0]);
    expect(await docker.resources()).toContain(networks[0][0]);
    await worker.provider.destroy(requests[1]);
    expect(await docker.resources()).not.toContain(networks[0][0]);
  });

  test("an image is pulled with the registry's login, and its entry point is not run", async () => {
    const registry = { username: REGISTRY_LOGIN.username, password: 'PULL_PASSWORD' };
    await worker.expectRefusal(
      requestFor(specWith({ image: `${REGISTRY}/no-such:image`, registry })),
      /no-such:image and cannot pull it: manifest unknown/,
    );
    await worker.expectRefusal(requestFor(specWith({ image: PUBLISHED_IMAGE })), /cannot pull.*auth/s);
    const requests = deploymentOf(specWith({ image: PUBLISHED_IMAGE, registry }), 2);
    const hosts = await Promise.all(requests.map((request) => worker.create(request)));
    expect(await outputOf(hosts[1], 'echo in')).toBe('in\n');
  });

  test('steps run as the given user, and see the volumes', async () => {
    const data = temporaryFolder({ file: 'mounted\n' });
    const host = await worker.create(requestFor(specWith({ user: '1234', volumes: [`${data}:/data:ro`] })));
    expect(await outputOf(host, 'id -u; cat /data/file')).toBe('1234\nmounted\n');
  });

  test('a snapshot covers a path outside the working directory, but never a volume inside one', async () => {
    const host = await worker.create(requestFor(specWith(), ['/opt/app']));
    await host.snapshot('install');
    await outputOf(host, 'mkdir -p /opt/app; touch /opt/app/half /opt/other');
    await host.restore('install');
    expect(await outputOf(host, 'ls /opt')).toBe('other\n');
    const mounted = await worker.create(
      requestFor(specWith({ volumes: [`${temporaryFolder()}:/opt/data`] }), ['/opt']),
    );
    await expect(mounted.snapshot('install')).rejects.toThrow('mounted at /opt/data');
  });

  test.each([
    ['a name that no image can have', () => ({ image: '../containers/json' }), /not the name of an image/],
    [
      'an engine that does not answer',
      () => ({ endpoint: `unix://${join(temporaryFolder(), 'none')}` }),
      /No Docker engine/,
    ],
    ['more processors than there are', () => ({ cpus: 4096 }), /asks for 4096 cpus/],
    ['too little memory', () => ({ memory_mb: 4 }), /refused a container of \S+: Minimum memory limit allowed is 6MB/],
    ['too little of a processor', () => ({ cpus: 0.005 }), /refused a container of \S+: CPU cfs quota/],
    ['an unknown user', () => ({ user: 'nobody-here' }), /nobody-here/],
  ])('%s is refused', (_, fields, message) => worker.expectRefusal(requestFor(specWith(fields())), message));

  test("someone else's container of the same name is left alone", async () => {
    const request = requestFor(specWith());
    const foreign = await docker.engine.createContainer({ name: request.name, Image: IMAGE, Cmd: ['true'] });
    await worker.expectRefusal(request, /already in use/);
    expect(await docker.resources()).toEqual([request.name]);
    await foreign.remove();
  });

  test.each(['sonde.store', 'sonde.deployment'])('a container with another %s tag is left alone', async (tag) => {
    const request = requestFor(specWith());
    await worker.create(request);
    const Labels = { ...(await inspect(request)).Config.Labels, [tag]: 'another' };
    await worker.provider.destroy(request);
    const foreign = await docker.engine.createContainer({ name: request.name, Image: IMAGE, Cmd: ['true'], Labels });
    await worker.expectRefusal(request, /already in use/);
    expect(await docker.resources()).toEqual([request.name]);
    await foreign.remove();
  });

  test('a container that is killed during a job is a lost host', async () => {
    const request = requestFor(specWith());
    const onOutput = () => void docker.engine.getContainer(request.name).kill();
    const running = runOn(await worker.create(request), 'echo begun; sleep 600', { onOutput });
    await expect(running).rejects.toMatchObject({ name: 'HostLost' });
  });
});
