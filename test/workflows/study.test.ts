import { Sonde } from '../../client';
import { simulate } from '../../shared/loop/simulate';
import { parseStudy } from '../../shared/study/file/parse';
import { eventually } from '../support/eventually';
import { gatedStudy } from '../support/gate';
import { isAlive } from '../support/processes';
import { devProject } from '../support/sonde';
import { quickStudy, REPORT_SCORE } from '../support/studies';

let place;
let sonde;
let store;

beforeAll(async () => {
  place = await devProject();
  sonde = new Sonde(place.client);
  store = await place.store();
});

const run = async (study, id) => (await sonde.start({ study }, { id })).result();
const configurationsOf = async (id) => (await store.samples.list(id)).map(({ configuration }) => configuration);

test.concurrent('six configurations, a budget above that and three at once give six different deployments', async () => {
  const result = await run(quickStudy({ budget: 8, parallel: 3, seed: 11, include: [{ a: 2, b: 2 }] }), 'six');
  const samples = await store.samples.list('six');
  expect(samples.map(({ metrics }) => metrics.score).sort()).toEqual([11, 12, 21, 22, 31, 32]);
  expect(samples[0]).toMatchObject({ number: 1, purpose: 'include', configuration: { a: 2, b: 2 } });
  expect(result).toMatchObject({ id: 'six', stoppedBy: 'space', counts: { ok: 6 }, leaks: [] });
  expect(result.metrics.score.best.measured).toEqual({ configuration: { a: 1, b: 1 }, value: 11 });
});

test.concurrent('it chooses what simulate chooses, in one run, in whatever order deployments finish', async () => {
  const space = { a: { min: 1, max: 9 }, b: { min: 1, max: 9 } };
  const study = quickStudy({
    space,
    constraints: 'a * b <= 32',
    budget: 10,
    parallel: 3,
    run: `sleep 0.$((RANDOM % 3)); ${REPORT_SCORE}`,
  });
  await run(study, 'same');
  const measure = ({ a, b }) => ({ status: 'ok', metrics: { score: 10 * a + b }, repeats: { score: [10 * a + b] } });
  const simulated = simulate(parseStudy(study), measure).samples;
  expect(await configurationsOf('same')).toEqual(simulated.map(({ configuration }) => configuration));
  const [first] = (await place.client.workflow.getHandle('same').fetchHistory()).events;
  expect(first.workflowExecutionStartedEventAttributes.continuedExecutionRunId).toBe('');
});

test.concurrent('a bad metric fails that deployment alone, and never reaches the model', async () => {
  const result = await run(
    quickStudy({
      budget: 6,
      run: `if [ $a$b = 21 ]; then echo score=nan >> "$SONDE_METRICS"; else ${REPORT_SCORE}; fi`,
    }),
    'nan',
  );
  expect(result.counts).toMatchObject({ ok: 5, failed: 1 });
  const model = JSON.parse(Buffer.from(await store.files.get('nan', 'model.json')).toString());
  expect(model.samples.find(({ status }) => status === 'failed')).toMatchObject({
    metrics: {},
    failure: { message: expect.stringContaining('score=nan') },
  });
});

test.concurrent('a command that does not exist stops a large parallel study within three deployments', async () => {
  const study = quickStudy({ space: { a: { min: 1, max: 500 } }, budget: 200, parallel: 8, run: 'no-such-command' });
  await expect(run(study, 'typo')).rejects.toMatchObject({
    reason: 'NothingMeasured',
    message: expect.stringMatching(/run.*127.*no-such-command: command not found/s),
  });
  expect(await store.samples.list('typo')).toHaveLength(3);
  expect((await store.runs.get('typo')).state).toBe('failed');
});

test.concurrent.each([
  [
    { study: quickStudy({ budget: 0, secrets: ['NOT_SET_ANYWHERE'], repeat: 2 }) },
    /budget: must be at least 1.*Did you mean "repeats".*NOT_SET_ANYWHERE is not set/s,
  ],
  [{ file: 'absent.yaml' }, /absent\.yaml/],
  [{ path: 'study.yaml' }, /must be either/],
  [{ continued: {} }, /must be either/],
  [undefined, /must be either/],
])('the input %j fails at once, and nothing is stored', async (input, message) => {
  const handle = await place.startWorkflow('study', input);
  await expect(sonde.study(handle.workflowId).result()).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  });
  expect(await store.runs.get(handle.workflowId)).toBeUndefined();
});

test.concurrent('an id that was used before is refused, and what it stored is kept', async () => {
  await run(quickStudy({ budget: 1 }), 'taken');
  await expect(run(quickStudy({ budget: 2 }), 'taken')).rejects.toThrow(/already holds a study with the id "taken"/);
  expect((await store.runs.get('taken')).state).toBe('completed');
});

test.concurrent('reuse deploys only what is new, and is refused once the script has changed', async () => {
  const script = place.write('reuse/bench.sh', REPORT_SCORE);
  const start = async (id, keys) => {
    const file = place.write('reuse/study.json', quickStudy({ run: '. "$SONDE_SOURCE/bench.sh"', budget: 9, ...keys }));
    return (await sonde.start({ file }, { id })).result();
  };
  await start('old', { space: { a: [1, 2], b: [1] } });
  const wider = { space: { a: [1, 2, 3], b: [1] }, reuse: ['old'] };
  expect(await start('wider', wider)).toMatchObject({ reused: 2, counts: { ok: 1 } });
  expect(await configurationsOf('wider')).toEqual([{ a: 3, b: 1 }]);
  require('node:fs').appendFileSync(script, '\nsleep 0');
  await expect(start('changed', wider)).rejects.toThrow(/"old" measured something else: the file bench.sh changed/);
  await expect(start('unknown', { reuse: ['odl'] })).rejects.toThrow(/no study "odl"/);
});

test.concurrent('a goal is verified by deployments of the budget', async () => {
  const goal = { minimize: 'cost', require: ['score >= 25'], verify: 2 };
  const result = await run(quickStudy({ budget: 8, parallel: 2, cost: 'a + b', goal }), 'goal');
  expect(result.recommendation.answer).toMatchObject({ configuration: { a: 3, b: 1 }, evidence: 'verified' });
  expect((await store.samples.list('goal')).length).toBeLessThanOrEqual(8);
});

test.concurrent.each([
  ['time', { budget: { deployments: 6, time: '1s' } }],
  ['cost', { budget: { deployments: 6, cost: 1 }, cost: 3600 }],
])('no deployment starts once the budget of %s is spent', async (part, keys) => {
  const result = await run(quickStudy({ ...keys, run: `sleep 1; ${REPORT_SCORE}` }));
  expect(result.stoppedBy).toBe(part);
  expect(result.counts.ok).toBeLessThanOrEqual(1);
});

test.concurrent('a study with too little telemetry succeeds, and says so', async () => {
  const result = await run(quickStudy({ budget: 1, phases: true, telemetry: { interval: '1h' } }));
  expect(result.phases).toBeUndefined();
  expect(result.warnings).toContainEqual({
    kind: 'no-phases',
    message: expect.stringContaining('too little telemetry'),
  });
});

describe('terminating', () => {
  test.concurrent('a child makes the study clean up after it, pay for it and go on', async () => {
    const gate = gatedStudy({ budget: 2, cost: 3600 });
    const { run: script, ...keys } = gate.study;
    const steps = [
      { id: 'login', run: 'echo password=hunter2 >> "$SONDE_OUTPUT"' },
      { id: 'bench', measure: true, run: script },
    ];
    const study = await sonde.start({ study: { ...keys, steps } }, { id: 'orphan' });
    const [pid] = await gate.waiting();
    const [{ deploymentId }] = await store.ledger.list({ studyId: 'orphan' });
    const journal = async () => JSON.stringify([...(await store.documents.list(deploymentId))]);
    expect(await journal()).toContain('hunter2');
    expect((await place.temporal('workflow', 'terminate', '--workflow-id', deploymentId)).status).toBe(0);
    await gate.waiting(2);
    expect(isAlive(pid)).toBe(false);
    expect(await journal()).toBe('[]');
    const [{ deployedSeconds }] = await store.samples.list('orphan');
    expect(deployedSeconds).toBeGreaterThan(0);
    expect((await study.status()).spent.cost).toBeCloseTo(deployedSeconds);
    gate.open();
    expect(await study.result()).toMatchObject({ counts: { ok: 1, failed: 1 }, leaks: [] });
    expect(await store.ledger.list({ studyId: 'orphan' })).toEqual([]);
  });

  test.concurrent('the study still lets its children tear down', async () => {
    const gate = gatedStudy({ parallel: 2 });
    await sonde.start({ study: gate.study }, { id: 'axed' });
    const pids = await gate.waiting(2);
    await place.temporal('workflow', 'terminate', '--workflow-id', 'axed');
    await eventually(async () => (await store.ledger.list({ studyId: 'axed' })).length === 0);
    expect(pids.filter(isAlive)).toEqual([]);
    expect(await store.samples.list('axed')).toEqual([]);
    expect((await place.sonde('status', 'axed')).stdout).toMatch(/Stage +failed/);
  });
});
