import fs from 'node:fs';
import path from 'node:path';
import { eventually } from '../support/eventually';
import { gatedStudy } from '../support/gate';
import { devProject } from '../support/sonde';

const TOKEN = 'zq8xk2vw91pp';
const FILLER_BYTES = 1e6;

/** With n=1 the first attempt fails. With n=2 the only one passes its timeout. The service writes as it is stopped. */
const STUDY = {
  name: 'kept',
  space: { n: [1, 2] },
  include: [{ n: 1 }, { n: 2 }],
  budget: 2,
  telemetry: false,
  secrets: ['TOKEN'],
  metrics: { score: {} },
  steps: [
    {
      id: 'serve',
      service: `trap 'echo stopped >> service.log; exit' TERM; touch service.log; sleep 600 & touch up; wait`,
      ready: { run: 'test -e up && rm up' },
      artifacts: ['service.log'],
    },
    {
      id: 'bench',
      measure: true,
      timeout: '4s',
      retry: { backoff: '1ms' },
      artifacts: ['*.svg', 'filler', 'huge'],
      run: `echo "request $SONDE_ATTEMPT $TOKEN" >> service.log; echo "$n.$SONDE_ATTEMPT" > 'flame #1.svg'
        if [ "$n" = 2 ]; then sleep 600; fi
        test "$SONDE_ATTEMPT" = 2
        head -c ${FILLER_BYTES} /dev/urandom > filler; truncate -s 65M huge; echo score=7 >> "$SONDE_METRICS"`,
    },
  ],
};

let place;
let result;

const stateOf = async (id) =>
  JSON.parse((await place.sonde('list', '--json')).stdout).find((run) => run.id === id)?.state;

beforeAll(async () => {
  place = await devProject({ 'study.json': JSON.stringify(STUDY) }, { env: { TOKEN } });
  result = JSON.parse((await place.sonde('run', 'study.json', '--no-worker', '--out', 'out', '--json')).stdout);
});

test('artifacts are kept from services and from failed and timed-out attempts, and the report names them', () => {
  expect(result.counts).toMatchObject({ ok: 1, timeout: 1 });
  expect(result.warnings).toContainEqual({ kind: 'artifacts-left-out', message: expect.stringContaining('"huge"') });
  const texts = {
    'artifacts/1/flame #1.svg': '1.2\n',
    'artifacts/1/main.bench.attempt-1/flame #1.svg': '1.1\n',
    'artifacts/1/main.bench.attempt-1/service.log': 'request 1 ***\nstopped\n',
    'artifacts/1/service.log': 'request 2 ***\nstopped\n',
    'artifacts/2/flame #1.svg': '2.1\n',
    'artifacts/2/service.log': 'request 1 ***\nstopped\n',
  };
  for (const [name, text] of Object.entries(texts)) expect([name, place.read(`out/${name}`)]).toEqual([name, text]);
  const { rows } = JSON.parse(place.read('out/report.html').match(/<script id="data".*?>(.*?)<\/script>/)[1]).study;
  expect(rows.flatMap(({ artifacts }) => artifacts)).toEqual(['artifacts/1/filler', ...Object.keys(texts)]);
  for (const file of ['store.db', 'store.db-wal']) expect(place.read(`.sonde/${file}`).includes(TOKEN)).toBe(false);
});

test('a deleted study gives its space back, and one that reused it stays whole', async () => {
  const reusing = { ...STUDY, space: { n: [1] }, include: [], budget: 1, reuse: [result.id] };
  await (await place.startWorkflow('study', { study: reusing }, 'reusing')).result();
  await place.sonde('export', 'reusing', '--out', 'before');
  const sizeOf = (file) => fs.statSync(path.join(place.home, file)).size;
  const bytes = sizeOf('store.db') + sizeOf('store.db-wal');

  expect(await place.sonde('delete', result.id)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('with 2 samples'),
    stderr: '',
  });
  expect(bytes).toBeGreaterThan(FILLER_BYTES);
  expect(sizeOf('store.db') + sizeOf('store.db-wal')).toBeLessThan(FILLER_BYTES / 4);
  expect(await place.sonde('status', result.id)).toMatchObject({ status: 2 });
  await place.sonde('export', 'reusing', '--out', 'out');
  expect(place.read('out/samples.csv')).toBe(place.read('before/samples.csv'));
  expect(place.read('out/samples.csv')).toContain(',reuse,');
  expect(place.has('out/artifacts')).toBe(false);
});

test('a running study is not deleted, and once it is terminated every command says that it failed', async () => {
  const gate = gatedStudy();
  const handle = await place.startWorkflow('study', { study: gate.study }, 'axed');
  await gate.waiting();
  expect(await place.sonde('delete', 'axed')).toMatchObject({ status: 2, stderr: expect.stringContaining('cancel') });
  await handle.terminate();
  const store = await place.store();
  await eventually(async () => (await store.ledger.list()).length === 0);
  // Each command must find it out for itself.
  const afresh = (ask) => store.runs.setState('axed', 'running').then(ask);
  expect(await afresh(() => stateOf('axed'))).toBe('failed');
  expect((await afresh(() => place.sonde('status', 'axed'))).stdout).toMatch(/Stage +failed/);
  expect((await afresh(() => place.sonde('cancel', 'axed'))).stdout).toBe('axed has already ended, as failed.\n');
  expect((await afresh(() => place.sonde('delete', 'axed'))).status).toBe(0);
  expect(await store.runs.get('axed')).toBeUndefined();
});
