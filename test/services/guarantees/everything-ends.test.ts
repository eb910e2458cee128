import { execFileSync } from 'node:child_process';
import path from 'node:path';
import Database from 'libsql';
import { Sonde } from '../../../client';
import { parseStudy, parseStudyText } from '../../../shared/study/file/parse';
import { deployer, failureOf, measured, QUICK_RETRY, service } from '../../support/deployments';
import { eventually } from '../../support/eventually';
import { gatedStudy } from '../../support/gate';
import { devProject, project } from '../../support/sonde';
import { quickStudy } from '../../support/studies';

let place;
let sonde;
let deploy;

beforeAll(async () => {
  place = await devProject();
  sonde = new Sonde(place.client);
  ({ deploy } = deployer(place));
});

/** Another replica uses the service of the one that runs `load`, so a retry of `load` is a new deployment. */
const sharing = (name, load, retry) => ({
  [name]: { steps: [service(), { id: 'load', run: load, retry: { ...QUICK_RETRY, ...retry } }] },
  [`${name}-user`]: { steps: [{ id: 'connect', needs: `${name}.serve`, run: 'true' }] },
});

test.concurrent('a step that always finds the disk full, beside a shared service, is deployed four times', async () => {
  const load = 'echo "$SONDE_DEPLOYMENT" >> "$OUT/launches"; echo "No space left on device" >&2; exit 1';
  const bench = { steps: [measured('true', { needs: 'db.load' })] };
  const { status, failure, lines } = await deploy({ components: { ...sharing('db', load, { attempts: 1 }), bench } });
  expect(new Set(lines('launches')).size).toBe(4);
  expect({ status, failure }).toEqual({
    status: 'failed',
    failure: { isTransient: true, message: expect.stringContaining('No space left on device') },
  });
});

test.concurrent('two steps that take turns at failing do not deploy for ever', async () => {
  const retry = { attempts: 2, transient_attempts: 1 };
  // In each launch one succeeds, which clears its failures, and only then does the other fail.
  const turn = (parity) =>
    `if [ $((SONDE_ATTEMPT % 2)) = ${parity} ]; then touch "$OUT/$SONDE_DEPLOYMENT"; else until [ -e "$OUT/$SONDE_DEPLOYMENT" ]; do sleep 0.05; done; sleep 0.5; exit 1; fi`;
  const bench = { steps: [measured('true', { needs: ['a.load', 'b.load'] })] };
  const components = { ...sharing('a', turn(0), retry), ...sharing('b', turn(1), retry), bench };
  const { status, attempts } = await deploy({ components });
  expect(status).toBe('failed');
  expect(attempts['a.load']).toBeLessThanOrEqual(5);
});

test.concurrent('Ctrl-C ends a run whose regex would search for ever', async () => {
  const run = `printf %0100d 0; touch "$SONDE_SOURCE/printed"`;
  const alone = project({ 'study.json': JSON.stringify(quickStudy({ metrics: { t: { regex: '(0+)+ ms' } }, run })) });
  const running = alone.start(['run', 'study.json']);
  await eventually(() => alone.has('printed'));
  expect(await running.kill('SIGINT')).toMatchObject({ status: 1, stderr: expect.stringContaining('cancelled') });
});

test.concurrent('a batch of long values that Temporal could not carry is deployed in parts', async () => {
  const space = { a: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10], b: [1], query: ['x'.repeat(110_000), 'y'.repeat(110_000)] };
  const study = quickStudy({
    space,
    budget: 20,
    parallel: 4,
    sampler: { name: 'uniform', batch: 20 },
    telemetry: false,
  });
  const ending = await (await sonde.start({ file: place.write('long.json', study) }, { id: 'long' }))
    .result()
    .catch(String);
  const samples = await (await place.store()).samples.list('long');
  expect(new Set(samples.map(({ configuration }) => JSON.stringify(configuration))).size).toBe(20);
  expect(ending).toMatchObject({ counts: { ok: 20 } });
});

test.concurrent('a damaged store fails a study, where a locked one is waited for', async () => {
  const damaged = await devProject();
  const gate = gatedStudy();
  const study = await new Sonde(damaged.client).start({ study: gate.study });
  await gate.waiting();
  const database = new Database(path.join(damaged.home, 'store.db'), { timeout: 5000 });
  database.exec('drop table samples');
  database.close();
  gate.open();
  await expect(study.result()).rejects.toMatchObject({
    reason: 'WorkerFailed',
    message: expect.stringMatching(/store.db.*no such table/),
  });
});

test.concurrent('a study file that is a pipe is refused, not waited for', async () => {
  execFileSync('mkfifo', [path.join(place.folder, 'pipe.yaml')]);
  expect(await failureOf(await place.startWorkflow('study', { file: 'pipe.yaml' }))).toMatchObject({
    type: 'BadInput',
    message: expect.stringContaining('is a pipe'),
  });
});

test.concurrent('errors that are longer than Temporal could carry still fail the study', async () => {
  const steps = [1, 2, 3, 4, 5, 6, 7].map((id) => `- {id: ${id}, run: x, timeout: *long}`).join('\n');
  const file = place.write(
    'errors.yaml',
    `space: {a: [1]}\nbudget: 1\ntimeout: &long ${'x'.repeat(400_000)}\nsteps:\n${steps}`,
  );
  expect(await failureOf(await place.startWorkflow('study', { file }))).toMatchObject({
    type: 'BadInput',
    message: expect.stringContaining('timeout: must be a duration'),
  });
});

describe('a study past a limit is refused by the place', () => {
  const HEAD = 'space: {a: [1]}\nbudget: 1\n';
  const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('\n');

  test.each([
    [
      'a long script aliased many times',
      `${HEAD}steps:\n- {id: s, measure: true, run: &s "${'x'.repeat(800_000)}"}\n${lines(900, (n) => `- {id: s${n}, run: *s}`)}`,
      /:9: steps\[5\].run: takes the study past 4 MiB, counting each alias in full/,
    ],
    [
      '70,000 variables',
      `${HEAD}run: x\nenv:\n${lines(70_000, (n) => ` V${n}: 1`)}`,
      /:5: a mapping may have 10000 keys/,
    ],
    [
      'many aliases of different anchors',
      `${HEAD}run: x\nenv:\n${lines(1001, (n) => ` A${n}: &a${n} x\n B${n}: *a${n}`)}`,
      /:2006: a study may have 1000 aliases/,
    ],
    [
      'a huge value',
      `space: {a: [${'x'.repeat(300_000)}]}\nbudget: 1\nrun: x`,
      /:1: space.a: takes a configuration past/,
    ],
    [
      '30,000 steps',
      `${HEAD}steps:\n${lines(30_000, (n) => `- {id: s${n}, run: x}`)}`,
      /has 30000 steps, and may have 2000/,
    ],
  ])('%s', (_, text, message) => {
    expect(() => parseStudyText(text, 'study.yaml')).toThrow(message);
  });

  test('also when it is given inline', () => {
    const env = Object.fromEntries(Array.from({ length: 70_000 }, (_, index) => [`V${index}`, 1]));
    expect(() => parseStudy(quickStudy({ env }))).toThrow(/env: has 70000 keys/);
  });
});
