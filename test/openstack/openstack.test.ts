import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { createOpenstackProvider } from '../../activities/hosts/openstack/provider';
import { describeHostContract } from '../hosts/contract';
import { deploymentOf, newContext, specOf, tracked } from '../services/hosts/support/worker';
import { eventually } from '../support/eventually';
import { temporaryFolder } from '../support/folders';
import { outputOf, requestFor } from '../support/hosts';
import { project, ROOT } from '../support/sonde';
import { AUTH, CLOUDS_FILE, FOLDER, HOST, KEYSTONE, logIn, NOVA } from './cloud';

const USUAL_QUOTA = 10;
const ENVIRONMENT = { OS_CLIENT_CONFIG_FILE: CLOUDS_FILE };

// A server takes seconds on a quiet machine, and half a minute on a busy one.
jest.setTimeout(1_800_000);

let admin;
let user;

const specWith = (fields = {}) => specOf({ ...HOST, flavor: 'small', ...fields });

beforeAll(async () => {
  [admin, user] = [await logIn('admin'), await logIn('test')];
  await admin.addFlavor('diskless', 1, 256, 0);
  await admin.addFlavor('small', 1, 512, 1);
  await admin.addFlavor('roomy', 1, 2048, 1);
  await admin.addFlavor('large', 2, 2048, 10);
  await admin.addFlavor('stubborn-1', 4, 512, 1);
  await admin.addFlavor('stubborn-5', 4, 512, 1);
  await admin.addImage('linux');
});

describeHostContract('A server of real OpenStack', async () => {
  const context = await newContext(ENVIRONMENT);
  return { spec: specWith(), newProvider: () => createOpenstackProvider(context) };
});

describe('On real OpenStack', () => {
  let environment;
  let worker;

  const requestWith = (fields) => requestFor(specWith(fields));
  /** Makes a server, and gives Nova's description of it. */
  const serverWith = async (fields) => {
    const request = requestWith(fields);
    expect(await outputOf(await worker.create(request), 'echo in')).toBe('in\n');
    return (await user.servers()).find(({ name }) => name === request.name);
  };
  const useCloud = (test) => {
    const folder = temporaryFolder({ 'clouds.yaml': JSON.stringify({ clouds: { test } }) });
    environment.OS_CLIENT_CONFIG_FILE = join(folder, 'clouds.yaml');
  };

  beforeEach(async () => {
    const context = await newContext(ENVIRONMENT);
    environment = context.environment;
    worker = tracked(createOpenstackProvider(context));
  });
  afterEach(async () => {
    await worker.end();
    await admin.setQuota(USUAL_QUOTA);
    expect(await user.servers()).toEqual([]);
  });

  test('a flavor has a disk, and the memory and disk that the image needs', async () => {
    const flavorFor = async (image) => (await serverWith({ flavor: undefined, cpus: 1, image })).flavor.id;
    await admin.addImage('hungry', { min_ram: 1024 });
    const byId = await admin.addImage('bulky', { min_disk: 5 });
    expect([await flavorFor('linux'), await flavorFor('hungry'), await flavorFor(byId)]).toEqual([
      'small',
      'roomy',
      'large',
    ]);
    await admin.addImage('vast', { min_ram: 9000 });
    await worker.expectRefusal(
      requestWith({ flavor: undefined, cpus: 1, image: 'vast' }),
      /No flavor has 1 cpus, 9000 MB/,
    );
  });

  test("an image is found with a colon in its name, and among the community's unless the cloud has its own", async () => {
    const ids = [await admin.addImage('debian:12'), await admin.addImage('shared', { visibility: 'community' })];
    await admin.addImage('debian:12', { visibility: 'community' });
    const servers = [await serverWith({ image: 'debian:12' }), await serverWith({ image: 'shared' })];
    expect(servers.map(({ image }) => image.id)).toEqual(ids);
    await worker.expectRefusal(requestWith({ image: 'debian:13' }), /no image "debian:13". Did you mean "debian:12"/);
  });

  test('an application credential works by its id, and by its name', async () => {
    const wanted = { application_credential: { name: 'sonde' } };
    const { data } = await user.http.post(`${KEYSTONE}/users/${user.userId}/application_credentials`, wanted);
    const { id, secret } = data.application_credential;
    for (const names of [
      { application_credential_id: id },
      { application_credential_name: 'sonde', username: 'test' },
    ]) {
      useCloud({
        auth_type: 'v3applicationcredential',
        auth: { auth_url: KEYSTONE, ...names, application_credential_secret: secret },
      });
      expect((await serverWith()).status).toBe('ACTIVE');
    }
  });

  test('endpoint_type picks an address of the catalog, which may lack its version', async () => {
    const { services } = (await admin.http.get(`${KEYSTONE}/services`)).data;
    const url = new URL(NOVA).origin;
    const service_id = services.find(({ type }) => type === 'compute').id;
    await admin.http.post(`${KEYSTONE}/endpoints`, {
      endpoint: { service_id, interface: 'admin', region_id: 'one', url },
    });
    useCloud({ auth: AUTH, endpoint_type: 'adminURL', image_endpoint_override: 'http://127.0.0.1:9292' });
    await worker.expectRefusal(requestWith(), /no admin network service/);
    expect((await serverWith({ network: undefined })).status).toBe('ACTIVE');
  });

  test('a delete that fails after it was accepted is sent again, and one that keeps failing says why', async () => {
    const [once, often] = [requestWith({ flavor: 'stubborn-1' }), requestWith({ flavor: 'stubborn-5' })];
    await Promise.all([once, often].map((request) => worker.create(request)));
    await worker.provider.destroy(once);
    await expect(worker.provider.destroy(often)).rejects.toThrow(
      /failed 4 times to delete the server \S+: RuntimeError/,
    );
    expect(await user.servers()).toMatchObject([{ name: often.name, status: 'ERROR' }]);
  });

  test.each([
    ['a wrong password', { password: 'HOME' }, /login failed.*401/],
    ['an unknown key pair', { key_name: 'other' }, /400 Invalid key_name/],
    ['an unknown network', { network: 'privat' }, /no network "privat". Did you mean "private"/],
    ['a flavor without a disk', { flavor: 'diskless' }, /403 Only volume-backed servers/],
    ['root on a stock image', { key_file: join(FOLDER, 'stock-key') }, /It said: Please login as the user "debian"/],
  ])('%s is refused', (_, fields, message) => worker.expectRefusal(requestWith(fields), message));

  test('a server that someone deleted is a lost host', async () => {
    const request = requestWith();
    await worker.create(request);
    await worker.provider.close();
    await user.http.delete(`${NOVA}/servers/${(await user.servers())[0].id}`);
    await eventually(async () => (await user.servers()).length === 0);
    // Every address leads to one sshd, so the login must fail for another reason before Nova is asked.
    const unreachable = { ...request, spec: { ...request.spec, port: 1 } };
    await expect(worker.provider.open(unreachable)).rejects.toMatchObject({
      name: 'HostLost',
      message: expect.stringMatching(/is gone|is in DELETED/),
    });
  });

  test('a full quota is waited for while another deployment holds it, and refused otherwise', async () => {
    await admin.setQuota(1);
    const [first, second] = deploymentOf(specWith(), 2);
    await worker.create(first);
    await worker.expectRefusal(second, /403 Quota exceeded/);
    const { created, waits } = await worker.begin(requestWith());
    expect([...waits]).toEqual(['room in its OpenStack quota']);
    await worker.provider.destroy(first);
    await created;
  });

  test('the cluster example runs with only hosts: added, records telemetry and leaves nothing', async () => {
    const place = project({}, ENVIRONMENT);
    cpSync(join(ROOT, 'examples/cluster'), place.folder, { recursive: true });
    const hosts = { default: { ...HOST, cpus: 1 } };
    place.write('study.yaml', `${place.read('study.yaml')}\nhosts: ${JSON.stringify(hosts)}\n`);
    expect(await place.sonde('run', 'study.yaml', '--out', 'out')).toMatchObject({ status: 0 });
    const store = await place.store();
    const { id } = (await store.runs.list()).find(({ kind }) => kind === 'study');
    expect((await store.samples.list(id)).map(({ status }) => status)).toEqual(Array(6).fill('ok'));
    expect((await store.traces.list(id))[0].trace.columns.map(({ name }) => name)).toContain('cpu_cores');
    expect([await store.ledger.list(), await user.servers()]).toEqual([[], []]);
  });
});
