import { join } from 'node:path';
import { createDockerProvider } from '../../../activities/hosts/docker/provider';
import { describeHostContract } from '../../hosts/contract';
import { eventually } from '../../support/eventually';
import { temporaryFolder } from '../../support/folders';
import { outputOf, requestFor, runOn } from '../../support/hosts';
import { IMAGE, PUBLISHED_IMAGE, REGISTRY, REGISTRY_LOGIN, startPodman } from './support/podman';
import { deploymentOf, newContext, specOf, tracked } from './support/worker';

const EAT_MEMORY = `awk 'BEGIN { for (text = "x"; length(text) < 5e8; ) text = text text }'`;

let podman;

const specWith = (fields = {}, configuration = {}) =>
  specOf({ kind: 'docker', image: IMAGE, endpoint: podman.endpoint, ...fields }, configuration);

beforeAll(async () => {
  podman = await startPodman();
  await podman.addImage(IMAGE);
});
afterAll(() => podman.stop());

describeHostContract('A busybox container', async () => {
  const context = await newContext();
  return { spec: specWith(), newProvider: () => createDockerProvider(context) };
});

describe('Docker hosts', () => {
  let worker;
  const inspect = ({ name }) => podman.engine.getContainer(name).inspect();

  beforeEach(async () => {
    worker = tracked(
      createDockerProvider(await newContext({ DOCKER_HOST: podman.endpoint, PULL_PASSWORD: REGISTRY_LOGIN.password })),
    );
  });
  afterEach(async () => {
    await worker.end();
    expect(await podman.resources()).toEqual([]);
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
    expect(counters.map(({ isMachineWide }) => isMachineWide)).toEqual(Array(6).fill(false));
    expect(counters.find(({ name }) => name === 'memory_mb').value).toBeLessThan(64);
  });

  test('a job or service that runs out of memory is reported so, and a plain kill is not', async () => {
    const host = await worker.create(requestFor(specWith({ memory_mb: 32 })));
    expect(await runOn(host, EAT_MEMORY)).toMatchObject({ ending: 'out-of-memory', exitStatus: 137 });
    expect(await runOn(host, 'kill -9 $$')).toMatchObject({ ending: 'exited', exitStatus: 137 });
    await host.startService({ id: 'greedy', command: EAT_MEMORY, env: {} });
    await eventually(async () => !(await host.serviceState('greedy')).isRunning);
    expect(await host.serviceState('greedy')).toMatchObject({ isOutOfMemory: true });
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
    expect(await podman.resources()).toContain(networks[0][0]);
    await worker.provider.destroy(requests[1]);
    expect(await podman.resources()).not.toContain(networks[0][0]);
  });

  test("an image is pulled with the registry's login, and its entry point is not run", async () => {
    const registry = { username: REGISTRY_LOGIN.username, password: 'PULL_PASSWORD' };
    await worker.expectRefusal(
      requestFor(specWith({ image: `${REGISTRY}/no-such:image`, registry })),
      /cannot pull.*no-such.*404/s,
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
    ['an unknown user', () => ({ user: 'nobody-here' }), /nobody-here/],
  ])('%s is refused', (_, fields, message) => worker.expectRefusal(requestFor(specWith(fields())), message));

  test("someone else's container of the same name is left alone", async () => {
    const request = requestFor(specWith());
    const foreign = await podman.engine.createContainer({ name: request.name, Image: IMAGE, Cmd: ['true'] });
    await worker.expectRefusal(request, /already in use/);
    expect(await podman.resources()).toEqual([request.name]);
    await foreign.remove();
  });

  test.each(['sonde.store', 'sonde.deployment'])('a container with another %s tag is left alone', async (tag) => {
    const request = requestFor(specWith());
    await worker.create(request);
    const Labels = { ...(await inspect(request)).Config.Labels, [tag]: 'another' };
    await worker.provider.destroy(request);
    const foreign = await podman.engine.createContainer({ name: request.name, Image: IMAGE, Cmd: ['true'], Labels });
    await worker.expectRefusal(request, /already in use/);
    expect(await podman.resources()).toEqual([request.name]);
    await foreign.remove();
  });

  test('a container that is killed during a job is a lost host', async () => {
    const request = requestFor(specWith());
    const onOutput = () => void podman.engine.getContainer(request.name).kill();
    const running = runOn(await worker.create(request), 'echo begun; sleep 600', { onOutput });
    await expect(running).rejects.toMatchObject({ name: 'HostLost' });
  });
});
