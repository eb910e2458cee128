import { join } from 'node:path';
import { inspect } from 'node:util';
import { createOpenstackProvider } from '../../../activities/hosts/openstack/provider';
import { anyFreePort } from '../../../workers/server/ports';
import { describeHostContract } from '../../hosts/contract';
import { eventually } from '../../support/eventually';
import { temporaryFolder } from '../../support/folders';
import { outputOf, requestFor } from '../../support/hosts';
import { makeCertificate } from './support/certificate';
import { Cloud, IMAGE, NETWORK, PASSWORD } from './support/cloud';
import { deploymentOf, newContext, POOL_LOCK, specOf, tracked } from './support/worker';

const ORDER = /^POST .*servers$/;
const NO_LOGIN = { auth_url: undefined, username: undefined, password: undefined, project_id: undefined };

function specFor(cloud, fields = {}) {
  const login = {
    auth_url: `${cloud.url}/identity/v3/`,
    username: 'sonde',
    password: 'CLOUD_PASSWORD',
    project_id: 'p1',
  };
  const server = { image: IMAGE.name, network: NETWORK.name, flavor: 'small', key_name: 'mine' };
  const access = { key_file: cloud.key, port: cloud.sshPort, folder: temporaryFolder() };
  return specOf({ kind: 'openstack', ...login, ...server, ...access, ...fields });
}

describe('on a healthy cloud', () => {
  const cloud = new Cloud();
  afterAll(() => cloud.stop());

  describeHostContract('An OpenStack server', async () => {
    const context = await newContext({ CLOUD_PASSWORD: PASSWORD });
    return { spec: specFor(await cloud.start()), newProvider: () => createOpenstackProvider(context) };
  });
});

describe('OpenStack hosts', () => {
  let cloud;
  let context;
  let worker;

  const requestWith = (fields) => requestFor(specFor(cloud, fields));
  const servers = () => [...cloud.servers.values()];
  const logged = (pattern) => cloud.log.filter((line) => pattern.test(line));

  beforeEach(async () => {
    cloud = await new Cloud().start();
    context = await newContext({ CLOUD_PASSWORD: PASSWORD, WRONG_PASSWORD: `${PASSWORD}!` });
    worker = tracked(createOpenstackProvider(context, 1000));
  });
  afterEach(async () => {
    await worker.end();
    const left = servers();
    await cloud.stop();
    expect(left).toEqual([]);
  });

  test('a server has the smallest flavor that fits, from any page, and is tagged', async () => {
    const request = requestWith({ flavor: undefined, cpus: 2, memory_mb: 3000, image: IMAGE.id });
    expect((await worker.create(request)).address).toBe('127.0.0.2');
    const metadata = { 'sonde.study': request.studyId, 'sonde.expires': new Date(request.expiresAtMs).toISOString() };
    expect(servers()).toMatchObject([{ name: request.name, flavor: { id: '1' }, metadata }]);
  });

  test('a flavor has a disk, and the memory and disk that the image needs, whatever its name or visibility', async () => {
    for (const image of ['debian-12', 'hungry:1', 'bulky']) {
      await worker.create(requestWith({ flavor: undefined, cpus: 1, image }));
    }
    expect(servers().map(({ flavor }) => flavor.id)).toEqual(['2', '1', '5']);
  });

  test('an error in HTML is quoted as text', async () => {
    cloud.faults = [
      { on: /images/, status: 403, body: '<html><title>No</title><h1>Forbidden</h1>\n Not yours</html>' },
    ];
    await expect(worker.create(requestWith())).rejects.toThrow(/403 Forbidden Not yours$/);
  });

  test('a delete that fails after it was accepted is sent again, and one that keeps failing says why', async () => {
    const request = requestWith();
    await worker.create(request);
    cloud.failingDeletes = 5;
    await expect(worker.provider.destroy(request)).rejects.toThrow(/failed 4 times to delete .*: RuntimeError/);
    await worker.provider.destroy(request);
    expect([logged(/^DELETE/).length, servers()]).toEqual([6, []]);
  });

  test("a profile, a region, endpoint_type, auth_type and a client's certificate are honoured, or named", async () => {
    const { cert, key, certFile, keyFile } = makeCertificate();
    await cloud.stop();
    cloud = await new Cloud().start({ cert, key, ca: cert, requestCert: true });
    const vendor = {
      auth: { auth_url: `${cloud.url}/identity` },
      cacert: certFile,
      regions: [{ name: 'Inner' }, 'One'],
    };
    const lab = {
      ...{ profile: 'vendor', auth_type: 'v3applicationcredential', endpoint_type: 'internalURL' },
      ...{ cert: certFile, key: keyFile },
      auth: { application_credential_name: 'mine', username: 'sonde', application_credential_secret: PASSWORD },
    };
    const clouds = {
      lab,
      anonymous: { ...lab, cert: undefined, key: undefined },
      builtin: { ...lab, profile: 'elsewhere' },
      federated: { ...lab, auth_type: 'v3oidcpassword' },
    };
    context.environment.XDG_CONFIG_HOME = temporaryFolder({
      'openstack/clouds.yaml': JSON.stringify({ clouds }),
      'openstack/clouds-public.yaml': JSON.stringify({ 'public-clouds': { vendor } }),
    });
    const on = (name) => requestWith({ ...NO_LOGIN, cloud: name });
    await worker.expectRefusal(on('builtin'), /profile "elsewhere" is not in .*add auth_url/);
    await worker.expectRefusal(on('federated'), /cannot log in .* auth_type v3oidcpassword/);
    await worker.expectRefusal(on('anonymous'), /login failed/);
    context.environment.OS_REGION_NAME = 'Two';
    await worker.expectRefusal(on('lab'), /Set region.*Inner/);
    context.environment.OS_REGION_NAME = '';
    expect(await outputOf(await worker.create(on('lab')), 'echo in')).toBe('in\n');
  });

  test('the login can come from OS_* variables', async () => {
    const variables = { OS_AUTH_URL: `${cloud.url}/identity`, OS_USERNAME: 'sonde', OS_PASSWORD: PASSWORD };
    Object.assign(context.environment, variables, { OS_PROJECT_NAME: 'lab', OS_USER_DOMAIN_NAME: 'Default' });
    expect(await outputOf(await worker.create(requestWith(NO_LOGIN)), 'echo in')).toBe('in\n');
  });

  test('the login can come from clouds.yaml, with its secret in secure.yaml', async () => {
    const folder = temporaryFolder({
      clouds: `clouds: {lab: {region_name: One, auth: {auth_url: "${cloud.url}/identity", application_credential_id: 12}}}`,
      secure: `clouds: {lab: {auth: {application_credential_secret: ${PASSWORD}}}}`,
    });
    context.environment.OS_CLIENT_CONFIG_FILE = join(folder, 'clouds');
    context.environment.OS_CLIENT_SECURE_FILE = join(folder, 'secure');
    await worker.expectRefusal(requestWith({ ...NO_LOGIN, cloud: 'lap' }), /no cloud "lap". Did you mean "lab"/);
    expect(await outputOf(await worker.create(requestWith({ ...NO_LOGIN, cloud: 'lab' })), 'echo in')).toBe('in\n');
  });

  test('a wrong password is refused at the first try, and is not in the error', async () => {
    const error = await worker.create(requestWith({ password: 'WRONG_PASSWORD' })).catch((thrown) => thrown);
    expect(error).toMatchObject({ name: 'HostRefused', message: expect.stringContaining('401') });
    expect(inspect(error, { depth: 9 })).not.toContain(PASSWORD);
    await worker.end();
    expect(cloud.log).toHaveLength(1);
  });

  test.each([
    ['an unknown image name', { image: 'debian-21' }, /no image "debian-21". Did you mean "debian-12"/],
    ['an unknown image id', { image: NETWORK.id }, /400 Image .* could not be found/],
    ['an unknown flavor', { flavor: 'huge' }, /no flavor "huge"/],
    ['a size that no flavor has', { flavor: undefined, cpus: 64 }, /No flavor has 64 cpus/],
    ['an unknown region', { region: 'Two' }, /Set region.*One/],
    ['a missing network', { network: undefined }, /409 Several networks/],
    ['a key that the server was not given', { key_name: 'other' }, /accepted no key for the user root/],
  ])('%s is refused', (_, fields, message) => worker.expectRefusal(requestWith(fields), message));

  test('an address where nothing answers is refused', async () => {
    await worker.expectRefusal(requestWith({ auth_url: `http://127.0.0.1:${await anyFreePort()}` }), /ECONNREFUSED/);
  });

  test('a token is renewed before it expires, and again when it has been revoked', async () => {
    cloud.tokenLifeMs = 2000;
    const request = requestWith();
    await worker.create(request);
    await eventually(() => [...cloud.tokens.values()].every((expiresAtMs) => expiresAtMs < Date.now()));
    cloud.tokenLifeMs = 3_600_000;
    cloud.log.length = 0;
    await worker.create(request);
    expect(cloud.log[0]).toBe('POST /identity/v3/auth/tokens 201');
    cloud.tokens.clear();
    await worker.provider.destroy(request);
    expect([logged(/ 401$/).length, servers()]).toEqual([1, []]);
  });

  test('rate limits and server errors are ridden out, at the pace that the cloud asks for', async () => {
    cloud.faults = [
      { on: /tokens/, status: 503 },
      { on: /flavors/, status: 500 },
      { on: /images/ },
      { on: ORDER, status: 429, headers: { 'Retry-After': '2' } },
      { on: /^DELETE/, status: 502 },
    ];
    const creating = worker.create(requestWith());
    await eventually(() => logged(/ 429$/).length > 0);
    const limitedAtMs = Date.now();
    await eventually(() => servers().length > 0);
    expect(Date.now() - limitedAtMs).toBeGreaterThan(800);
    await creating;
    await worker.end();
    expect([logged(/servers 202$/).length, cloud.faults]).toEqual([1, []]);
  });

  test.each([
    ['is lost', { isCarriedOut: true }],
    ["is a gateway's timeout", { isCarriedOut: true, status: 504 }],
    ['is an error, and nothing was made', { status: 500 }],
  ])('when the reply to a create %s, there is one server in the end', async (_, fault) => {
    cloud.faults = [{ on: ORDER, ...fault }];
    await worker.create(requestWith());
    expect([servers().length, cloud.faults]).toEqual([1, []]);
  });

  test('servers with the same name but without our tags are neither used nor destroyed', async () => {
    const request = requestWith();
    const metadata = { 'sonde.deployment': request.deployment, 'sonde.store': 'another' };
    const foreign = [{}, { metadata }, {}].map((fields) =>
      cloud.add({ name: request.name, status: 'ACTIVE', ...fields }),
    );
    await worker.create(request);
    expect(servers()).toHaveLength(4);
    await worker.provider.destroy(request);
    expect(servers()).toEqual(foreign);
    cloud.servers.clear();
  });

  test("a server in ERROR is a lost host, with Nova's reason", async () => {
    cloud.buildFaults = ['No valid host was found.'];
    const lost = { name: 'HostLost', message: expect.stringContaining('ERROR: No valid host') };
    await expect(worker.create(requestWith())).rejects.toMatchObject(lost);
  });

  test('a server that someone deleted is a lost host', async () => {
    const request = requestWith();
    await worker.create(request);
    await worker.provider.close();
    await cloud.remove(servers()[0].id);
    await expect(worker.provider.open(request)).rejects.toMatchObject({
      name: 'HostLost',
      message: expect.stringContaining('is gone'),
    });
  });

  test('deployments that fit the quota only one at a time take turns, and say what they wait for', async () => {
    cloud.mostServers = 2;
    const [early, late] = [1, 2].map(() => deploymentOf(specFor(cloud), 2));
    const first = await worker.begin(early[0]);
    const waiting = await Promise.all(late.map((request) => worker.begin(request)));
    await worker.create(early[1]);
    await eventually(() => waiting.every(({ waits }) => waits.size === 2));
    const both = [POOL_LOCK, 'room in its OpenStack quota'];
    expect([first, ...waiting].map(({ waits }) => [...waits])).toEqual([[], both, both]);
    await Promise.all(early.map((request) => worker.provider.destroy(request)));
    await Promise.all(waiting.map(({ created }) => created));
    expect(logged(/servers 202$/)).toHaveLength(4);
  });

  test('a quota too small for one deployment is refused', async () => {
    cloud.mostServers = 1;
    const [first, second] = deploymentOf(specFor(cloud), 2);
    await worker.create(first);
    await worker.expectRefusal(second, /403 Quota exceeded/);
  });
});
