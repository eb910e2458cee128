import { Random } from '../../../shared/numerics/random';
import { eventually } from '../../support/eventually';
import { devProject } from '../../support/sonde';

/** Three regimes in turn, `visit` rows each. */
function traceCsv(rows, visit) {
  const random = new Random(1);
  const means = [
    [90, 5],
    [10, 80],
    [5, 5],
  ];
  const lines = Array.from({ length: rows }, (_, t) =>
    [t, ...means[Math.floor(t / visit) % 3].map((mean) => (mean + random.normal()).toFixed(2))].join(','),
  );
  return ['t,cpu,disk', ...lines].join('\n');
}

let place;

beforeAll(async () => {
  place = await devProject({ 'short.csv': traceCsv(360, 40), 'long.csv': traceCsv(6000, 100) });
});

test.concurrent('sonde phases finds the regimes of a file and labels every row', async () => {
  const { status, stdout } = await place.sonde('phases', 'short.csv', '--out', 'short');
  expect(status).toBe(0);
  expect(stdout).toMatch(/^3 phases in 360 rows/);
  const labels = place
    .read('short/labels.csv')
    .trim()
    .split(/\r?\n/)
    .slice(1)
    .map((line) => line.split(',')[2]);
  expect(labels).toHaveLength(360);
  expect([labels[20], labels[60], labels[100], labels[140]]).toEqual(['cpu-heavy', 'disk-heavy', 'idle', 'cpu-heavy']);
  expect(place.has('short/report.html')).toBe(true);
});

test.concurrent.each([
  [{}, /needs one of/],
  [{ traces: ['short.csv'], method: 'kmaens', phases: 0 }, /method.*phases/s],
  [{ traces: ['absent.csv'] }, /absent.csv/],
  [{ studyId: 'absent' }, /no study "absent"/],
])('the input %j fails at once', async (input, message) => {
  const failure = await (await place.startWorkflow('phases', input)).result().catch((error) => error.cause.cause);
  expect(failure).toMatchObject({ type: 'BadInput', message: expect.stringMatching(message) });
});

test.concurrent("a study learns how each phase's time depends on the configuration", async () => {
  // The readings are the script's own, so that the machine's load cannot blur them. It can delay them by some tenths
  // of a second, so the stages are much longer than that.
  const stage = (busy, seconds) =>
    `printf 'cpu_used=${busy}\\ndisk_used=${100 - busy}\\n' > next; mv next now; sleep ${seconds}`;
  place.write('staged.json', {
    space: { tenths: [10, 18, 26, 34, 42, 50, 58, 66] },
    budget: 8,
    parallel: 8,
    run: `${stage(100, '$((tenths / 10)).$((tenths % 10))')}; ${stage(0, 3)}`,
    telemetry: { interval: '200ms', run: 'cat now' },
    phases: { phases: 2, columns: ['*_used'], method: 'kmeans' },
  });
  const { stdout } = await place.sonde('run', 'staged.json', '--no-worker', '--out', 'staged');
  expect(stdout).toMatch(/time rises from [\d.]+ s to [\d.]+ s as tenths rises from 10 to 66/);
  const bottleneckAt = async (tenths) =>
    JSON.parse((await place.sonde('bottleneck', 'staged', `tenths=${tenths}`, '--json')).stdout).bottleneck;
  const [{ phase }] = JSON.parse(place.read('staged/result.json')).phases.effects.filter(({ text }) =>
    text.includes('rises from'),
  );
  expect(await bottleneckAt(65)).toBe(phase);
  expect(await bottleneckAt(11)).not.toBe(phase);
});

test('training reports progress, can be cancelled, and after a kill resumes to the same model', async () => {
  const store = await place.store();
  const input = { traces: ['long.csv'], method: 'paper', phases: 3, epochs: 60 };
  const modelOf = async (id) => Buffer.from(await store.files.get(id, 'phase-model.json')).toString();
  const untilCheckpoint = (id) => eventually(() => store.files.get(id, 'checkpoint'));

  const cancelled = await place.startWorkflow(
    'phases',
    { ...input, hidden: 500, history: 200, epochs: 10_000 },
    'cancelled',
  );
  await eventually(async () =>
    /"stage":"crbm"/.test((await cancelled.describe()).raw.pendingActivities[0]?.heartbeatDetails?.payloads[0].data),
  );
  await cancelled.cancel();
  await expect(cancelled.result()).rejects.toMatchObject({ cause: { name: 'CancelledFailure' } });
  expect((await store.runs.get('cancelled')).state).toBe('cancelled');

  const killed = await place.startWorkflow('phases', input, 'killed');
  await untilCheckpoint('killed');
  await place.dev.kill();
  expect(await store.files.get('killed', 'phase-model.json')).toBeUndefined();
  await place.startWorker();
  await (await place.startWorkflow('phases', input, 'undisturbed')).result();
  await killed.result();
  expect(await modelOf('killed')).toBe(await modelOf('undisturbed'));
});
