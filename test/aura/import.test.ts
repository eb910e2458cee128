import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { readAura } from '../../activities/files/read-aura';
import { parseStudyText } from '../../shared/study/file/parse';
import { temporaryFolder } from '../support/folders';
import { project } from '../support/sonde';

const PASSWORD = 'hunter2-"$x';
const CLOUD = {
  auth_url: 'https://cloud.example/v3',
  username: 'ops',
  password: PASSWORD,
  project_id: 'p1',
  network_name: 'private',
  version: '2',
};
const SERVER = { image_id: 'debian', flavor_id: 11 };

const tier = (name, scripts, more = {}) => ({
  name,
  ...SERVER,
  scripts: scripts.map((script, at) => ({ seq: at + 1, file: 'ok.sh', ...script })),
  ...more,
});
const filesOf = (modules, scripts = {}, cloud = CLOUD) => ({
  'description.json': JSON.stringify({
    name: 'Shop',
    description: 'A shop\nin two tiers',
    modules,
    'cloud-conf': cloud,
  }),
  'ok.sh': '#!/bin/sh\n',
  ...scripts,
});
const imported = async (...args: Parameters<typeof filesOf>) => {
  const result = await readAura(temporaryFolder(filesOf(...args)));
  return { ...result, study: parseStudyText(result.yaml, 'study.yaml'), written: parse(result.yaml) };
};
const measuredIn = ({ components }) =>
  components.flatMap(({ name, steps }) => steps.filter(({ measure }) => measure).map(({ id }) => `${name}.${id}`));

test('modules become components on OpenStack or on their existing hosts', async () => {
  const { written } = await imported([
    tier('web server', [{}], { multiplicity: 3, snapshot_type: 'aufs' }),
    tier('db', [{}], { address: '192.0.2.1', snapshot_type: 'btrfs', snapshot_path: '/srv' }),
    tier('cache', [{}], { multiplicity: 2, address: ['192.0.2.2', '2001:db8::1'] }),
  ]);
  expect(written.hosts).toEqual({
    'web-server': {
      kind: 'openstack',
      auth_url: CLOUD.auth_url,
      username: 'ops',
      password: 'OS_PASSWORD',
      project_id: 'p1',
      network: 'private',
      image: 'debian',
      flavor: '11',
    },
    db: { kind: 'ssh', machines: ['192.0.2.1'], user: 'root' },
    cache: { kind: 'ssh', machines: ['192.0.2.2', '[2001:db8::1]'], user: 'root' },
  });
  expect(written.space).toEqual({ web_server_replicas: [3], cache_replicas: [2] });
  expect(written.components).toMatchObject({
    'web-server': { replicas: 'web_server_replicas', snapshot: ['/opt'] },
    db: { snapshot: ['/srv'] },
  });
  expect(written.components.cache).not.toHaveProperty('snapshot');
});

test("a blank cloud-conf leaves the login to the worker's own settings", async () => {
  const { written, warnings } = await imported(
    [tier('db', [{}])],
    {},
    { ...CLOUD, auth_url: '', password: '', network_name: '' },
  );
  expect(written.hosts.db).toEqual({ kind: 'openstack', image: 'debian', flavor: '11' });
  expect(warnings).toContainEqual({ kind: 'cloud-login', message: expect.stringContaining('clouds.yaml') });
});

test('the script that ends the longest chain is measured, or else a step is added', async () => {
  const chain = await imported([tier('client', [{ input: ['db/2'] }]), tier('db', [{}, {}])]);
  expect(measuredIn(chain.study)).toEqual(['client.1-ok']);
  const replicated = await imported([tier('node', [{}], { multiplicity: 2 })]);
  expect(measuredIn(replicated.study)).toEqual(['benchmark.measure']);
});

test.each([
  [[tier('db', [{ input: ['bd/1'] }])], /"bd\/1", which is no script/],
  [[tier('a', [{ input: ['b/1'] }]), tier('b', [{ input: ['a/1'] }])], /does not make a valid study/],
  [[tier('db', [{ seq: 1 }, { seq: '1' }])], /two scripts are both "db\/1"/],
  [[tier('db', [{ file: 'gone.sh' }])], /gone.sh: there is no such file/],
  [[tier('db', [{}], { image_id: '' })], /needs an address, or both/],
  [[tier('db', [{}], { multiplicity: 2, address: '192.0.2.1' })], /2 replicas and 1 address/],
  [[tier('db', [{}], { multiplicity: 0 })], /modules.0.multiplicity/],
])('refusal %# names its cause', async (modules, message) => {
  await expect(imported(modules)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  });
});

test('a script outside the folder is refused', async () => {
  const folder = temporaryFolder({
    'app/description.json': filesOf([tier('db', [{ file: '../other.sh' }])])['description.json'],
    'other.sh': 'true',
  });
  await expect(readAura(path.join(folder, 'app'))).rejects.toThrow('is outside');
});

test('a description with a slip in its JSON is refused without quoting the password', async () => {
  const { status, stderr } = await project({ 'description.json': '{"cloud-conf": {"password": hunter2}}' }).sonde(
    'import',
    'aura',
    '.',
  );
  expect([status, stderr]).toEqual([2, expect.stringContaining('not valid JSON')]);
  expect(stderr).not.toContain('hunter');
});

test("an imported application deploys by AURA's rules", async () => {
  const modules = [
    tier('master', [
      { seq: 9, file: 'hello.sh', output: ['worker/1'] },
      { seq: 2, file: 'gather.sh', input: ['worker/2', 'master/9', 'worker/1'] },
    ]),
    tier('worker', [{ file: 'flaky.sh', input: ['master/9'] }, { file: 'silent.sh' }], { multiplicity: 2 }),
  ];
  const scripts = {
    'hello.sh': `#!/bin/sh\r\n[ $# = 0 ] || echo 'no input was due' >&2\r\nprintf ' a=b\\n\\n\\000\\377'\r\nexit 3\r\n`,
    'flaky.sh':
      '#!/bin/sh\necho x >> tries\n[ "$SONDE_ATTEMPT" -gt 1 ] || echo "not yet" >&2\nprintf "<$SONDE_REPLICA $(cat tries)>"\ncat "$1"\nseq 9000\n',
    'silent.sh': 'false\n: "$unset_variable"\ntouch "$OUT/without-shebang"\n',
    'gather.sh': `#!/bin/sh\ncp "$1" "$OUT/gathered"\nprintf %s '${PASSWORD}' > "$OUT/password"\n`,
  };
  const out = temporaryFolder();
  const place = project({}, { OS_PASSWORD: PASSWORD });
  const printed = await place.sonde('import', 'aura', temporaryFolder(filesOf(modules, scripts)));
  expect(printed.status).toBe(0);
  expect(printed.stdout + printed.stderr).not.toContain('hunter2');

  const study = parse(printed.stdout);
  place.write('study.json', {
    ...study,
    hosts: { master: { kind: 'local' }, worker: { kind: 'local' } },
    env: { ...study.env, OUT: out },
  });
  const deployed = await place.sonde('deploy', 'study.json', 'worker_replicas=2', '--json');
  expect(JSON.parse(deployed.stdout)).toMatchObject({
    status: 'ok',
    attempts: { 'master.9-hello': 1, 'worker[1].1-flaky': 2, 'worker[2].1-flaky': 2 },
  });

  const hello = ' a=b\n\n\x00\xff';
  const counting = Array.from({ length: 9000 }, (_, at) => `${at + 1}\n`).join('');
  const read = (name) => fs.readFileSync(path.join(out, name), 'latin1');
  expect(read('gathered')).toBe(`${hello}<1 x>${hello}${counting}<2 x>${hello}${counting}`);
  expect([read('password'), read('without-shebang')]).toEqual([PASSWORD, '']);
});
