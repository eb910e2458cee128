import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseStudyText } from '../../../shared/study/file/parse';
import { anyFreePort } from '../../../workers/server/ports';
import { devProject, ROOT } from '../../support/sonde';
import { Cloud, IMAGE, NETWORK, PASSWORD } from './support/cloud';
import { NODE_IMAGE, REGISTRY, startEngine } from './support/engine';
import { makeKey, startSshd } from './support/sshd';

const STUDY_TIMEOUT_MS = 400_000;

let sshd;
let engine;
let cloud;
let place;

const exampleFile = (example, name) => readFileSync(join(ROOT, 'examples', example, name), 'utf8');

/** Copies an example into the project, with `more` after its study, and returns the study's path. */
function copyExample(example, folder, more = '') {
  for (const name of readdirSync(join(ROOT, 'examples', example)))
    place.write(`${folder}/${name}`, exampleFile(example, name));
  return place.write(`${folder}/study.yaml`, `${exampleFile(example, 'study.yaml')}\n${more}`);
}

async function run(id, file, ...flags) {
  const { status, stderr } = await place.sonde('run', file, '--no-worker', '--out', `${id}/out`, ...flags);
  const store = await place.store();
  const { id: studyId } = (await store.runs.list()).findLast(({ kind }) => kind === 'study');
  return { status, stderr, samples: await store.samples.list(studyId), traces: await store.traces.list(studyId) };
}

beforeAll(async () => {
  sshd = await startSshd({ addresses: [1, 2, 3, 4, 5].map((last) => `127.0.0.${last}`) });
  cloud = await new Cloud().start();
  engine = await startEngine('docker');
  await engine.addImage(NODE_IMAGE, [process.execPath]);
  const PATH = `${process.env.PATH}:${homedir()}/.cache/sonde/opentofu/bin`;
  place = await devProject({}, { env: { PATH, CLOUD_PASSWORD: PASSWORD, WRONG_PASSWORD: 'not-this-one' } });
});

afterEach(async () => {
  const ledger = await (await place.store()).ledger.list();
  expect([ledger, readdirSync(sshd.host.folder), await engine.resources(), [...cloud.servers]]).toEqual([
    [],
    [],
    [],
    [],
  ]);
});

afterAll(() => Promise.all([sshd.stop(), cloud.stop()]));

const docker = (fields) => ({ kind: 'docker', endpoint: engine.endpoint, image: NODE_IMAGE, ...fields });
const openstack = (fields) => ({
  ...{
    kind: 'openstack',
    auth_url: `${cloud.url}/identity`,
    username: 'sonde',
    password: 'CLOUD_PASSWORD',
    project_id: 'p1',
  },
  ...{
    image: IMAGE.id,
    network: NETWORK.name,
    flavor: '1',
    key_name: 'mine',
    key_file: cloud.key,
    port: cloud.sshPort,
  },
  ...fields,
});

test.each([
  ['ssh', () => sshd.host],
  ['docker', () => docker({ memory_mb: 256 })],
])(
  'the cluster example runs on %s with only hosts: added, and records telemetry',
  async (kind, hostOf) => {
    const file = copyExample('cluster', kind, `hosts: {default: ${JSON.stringify(hostOf())}}`);
    const { status, stderr, samples, traces } = await run(kind, file, '--set', 'budget=2');
    expect({ status, stderr }).toMatchObject({ status: 0 });
    expect(samples.map((sample) => sample.status)).toEqual(['ok', 'ok']);
    expect(new Set(traces.map(({ replica }) => replica)).size).toBeGreaterThan(1);
    expect(traces[0].trace.columns.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['cpu_cores', 'kernel_cores', 'memory_mb', 'net_in_mb_s']),
    );
  },
  STUDY_TIMEOUT_MS,
);

test.each([
  ['ssh', () => sshd.host],
  ['docker', () => docker({})],
])('a metric is read from a JSON file on %s', async (kind, hostOf) => {
  const study = {
    ...{ space: { n: [7] }, budget: 1, repeats: 2, phases: false, hosts: { default: hostOf() } },
    metrics: { v: { json: 'v', file: 'my out.json', unit: 'ms' } },
    run: 'echo "{\\"v\\": \\"$n.$SONDE_REPEAT s\\"}" > "my out.json"',
  };
  const { samples } = await run(`json-${kind}`, place.write(`json-${kind}/study.yaml`, study));
  expect(samples).toMatchObject([{ status: 'ok', repeats: { v: [7100, 7200] } }]);
});

test('two sets of kept hosts take turns on a pool of one machine', async () => {
  const study = {
    ...{ space: { a: [1, 2], b: [1, 2] }, budget: 4, sampler: { batch: 4 }, parallel: 2, telemetry: false },
    hosts: { default: { ...sshd.host, machines: sshd.host.machines.slice(0, 1) } },
    steps: [
      { id: 'load', uses: ['a'], run: 'echo "$a" > data' },
      { id: 'bench', measure: true, run: '[ "$(cat data)" = "$a" ]; echo spoiled > data' },
    ],
  };
  const { samples } = await run('pool', place.write('pool/study.yaml', study));
  const outcomes = samples.map(({ status, timeline }) => `${status} ${timeline.length}`);
  expect(outcomes.sort()).toEqual(['ok 1', 'ok 1', 'ok 2', 'ok 2']);
});

test('a study runs on OpenStack servers', async () => {
  const hosts = { default: openstack({ folder: place.folder, flavor: undefined, cpus: 'cpus' }) };
  const { samples } = await run(
    'cloud',
    place.write('cloud/study.yaml', { space: { cpus: [1, 2] }, budget: 2, run: 'true', hosts }),
  );
  expect(samples.map((sample) => sample.status)).toEqual(['ok', 'ok']);
});

test('the OpenTofu example runs, and leaves no state behind', async () => {
  const { status, stderr, samples } = await run('tofu', copyExample('hosts/opentofu', 'tofu'));
  expect({ status, stderr }).toMatchObject({ status: 0 });
  expect(samples.map((sample) => sample.status)).toEqual(['ok', 'ok']);
  expect(readdirSync(join(place.home, 'script-hosts'))).toEqual([]);
});

test('the EC2 example is a valid study', () => {
  expect(parseStudyText(exampleFile('hosts/ec2', 'study.yaml'), 'ec2').hosts.default.kind).toBe('script');
});

test.each([
  ['a wrong SSH key', async () => ({ ...sshd.host, key_file: makeKey() }), /accepted no key/],
  [
    'an unreachable pool',
    async () => ({ ...sshd.host, machines: [`127.0.0.1:${await anyFreePort()}`] }),
    /ECONNREFUSED/,
  ],
  ['an unknown image', async () => docker({ image: `${REGISTRY}/no-such:image` }), /lacks the image .*no-such/],
  ['a wrong OpenStack password', async () => openstack({ password: 'WRONG_PASSWORD' }), /login failed.*401/],
])('%s stops the study before its first sample, and names the cause', async (name, hostOf, cause) => {
  const study = {
    space: { n: { min: 1, max: 500 } },
    budget: 200,
    parallel: 2,
    run: 'true',
    hosts: { default: await hostOf() },
  };
  const { status, stderr, samples } = await run(name, place.write(`${name}/study.yaml`, study));
  expect({ status, stderr, samples }).toEqual({ status: 1, stderr: expect.stringMatching(cause), samples: [] });
});
