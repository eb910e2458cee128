import { setImmediate as tick } from 'node:timers/promises';
import { explore } from '../../client/explore';
import { loadModel } from '../../client/model';
import { InputError } from '../../shared/errors';
import { simulate } from '../../shared/loop/simulate';
import { parseProblem } from '../../shared/study/file/parse';
import { temporaryFolder } from '../support/folders';

const STUDY = { space: { x: { min: 1, max: 9 }, mode: ['a', 'b'] }, budget: 9, metrics: ['y'] };
const yOf = ({ x, mode }) => (x - 4) ** 2 + (mode === 'a' ? 10 : 20);
const configurationsOf = (samples) => samples.map(({ configuration }) => configuration);

test('it makes the choices of the study loop, and its model can be saved and loaded', async () => {
  const seen = [];
  const { result, model, samples } = await explore(STUDY, yOf, { onSample: (sample) => seen.push(sample) });
  const measure = (at) => ({ status: 'ok', metrics: { y: yOf(at) }, repeats: { y: [yOf(at)] } });
  expect(configurationsOf(samples)).toEqual(configurationsOf(simulate(parseProblem(STUDY), measure).samples));
  expect(seen).toEqual(samples);
  expect(result).toMatchObject({ stoppedBy: 'deployments', counts: { ok: 9 } });
  const loaded = await loadModel(`${temporaryFolder({ 'model.json': JSON.stringify(model) })}/model.json`);
  expect(loaded.predict(samples[0].configuration).metrics.y.value).toBe(yOf(samples[0].configuration));
  expect(loaded.recommend({ minimize: 'y' })).toEqual(model.recommend({ minimize: 'y' }));
});

test('a throw, a missing or wrong number and a timeout are samples that say why', async () => {
  const outcomes = [
    () => ({ y: 1, other: 'ignored' }),
    () => Promise.reject(new Error('out of memory')),
    () => ({ z: 1 }),
    () => Number.NaN,
    () => -1,
  ];
  const study = { space: { x: [0, 1, 2, 3, 4] }, budget: 9, metrics: { y: { min: 0 } } };
  const { samples, result } = await explore(study, ({ x }) => outcomes[x]());
  const failures = samples
    .toSorted((a, b) => a.configuration.x - b.configuration.x)
    .map(({ failure }) => failure?.message);
  expect(failures).toEqual([
    undefined,
    'out of memory',
    'The function gave no finite number for y: it returned { z: 1 }.',
    'The function gave no finite number for y: it returned NaN.',
    'The function gave y=-1, which is below its min of 0.',
  ]);
  expect(result).toMatchObject({ stoppedBy: 'space', counts: { ok: 1, failed: 4 } });

  const signals = [];
  const never = (_, { signal }) => new Promise(() => signals.push(signal));
  const late = await explore({ ...study, budget: 1, timeout: '5ms' }, never);
  expect(late.samples).toMatchObject([{ status: 'timeout', timeoutSeconds: 0.005 }]);
  expect(signals[0].aborted).toBe(true);
  expect(() => late.model.predict({ x: 1 })).toThrow(/is empty/);
});

test('repeats, warm-up, parallel and wall_s hold, also in a study file', async () => {
  const text = 'space: {x: [1, 2, 3, 4]}\nbudget: 4\nmetrics: [y, wall_s]\nrepeats: 3\nwarmup: 1\nparallel: 2\n';
  let [running, most] = [0, 0];
  const { samples } = await explore(`${temporaryFolder({ 's.yaml': text })}/s.yaml`, async ({ x }, { repeat }) => {
    most = Math.max(most, ++running);
    for (let turn = 0; turn < x; turn++) await tick();
    running--;
    return repeat === 0 ? undefined : x * repeat;
  });
  expect(most).toBe(2);
  for (const { configuration, metrics, repeats } of samples) {
    expect(repeats.y).toEqual([1, 2, 3].map((repeat) => configuration.x * repeat));
    expect(metrics.y).toBe(2 * configuration.x);
    expect(metrics.wall_s).toBeGreaterThan(0);
  }
});

test('a table in reuse costs no budget, and none of its rows is measured again', async () => {
  const folder = temporaryFolder({
    's.yaml': 'space: {x: [1, 2, 3, 4]}\nbudget: 2\nmetrics: [y]\nreuse: old.csv\n',
    'old.csv': 'x,y\n1,1\n4,4\n',
  });
  const { result, samples } = await explore(`${folder}/s.yaml`, ({ x }) => x);
  expect(result).toMatchObject({ reused: 2, counts: { ok: 2 } });
  expect(samples.map(({ configuration }) => configuration.x).sort()).toEqual([1, 2, 3, 4]);
});

test('an abort concludes with the samples so far, and a throw from onSample starts no more', async () => {
  const stop = new AbortController();
  const { result } = await explore(STUDY, yOf, { signal: stop.signal, onSample: () => stop.abort() });
  expect(result).toMatchObject({ stoppedBy: 'finished', counts: { ok: 1 } });

  const measure = jest.fn(yOf);
  const onSample = () => Promise.reject(new Error('disk full'));
  await expect(explore(STUDY, measure, { onSample })).rejects.toThrow('disk full');
  for (let turn = 0; turn < 10; turn++) await tick();
  expect(measure).toHaveBeenCalledTimes(1);
});

test('a baseline and a comparison get their verdicts', async () => {
  let calls = 0;
  const noisy = (at) => yOf(at) * (1 + 0.01 * Math.sin(calls++));
  const tuned = await explore({ ...STUDY, budget: 16, baseline: { x: 9, mode: 'b' } }, noisy);
  expect(tuned.result.baseline.verdict).toBe('better');
  expect(tuned.model.recommend().answer.configuration).toEqual(tuned.result.recommendation.answer.configuration);
  const compared = await explore({ ...STUDY, space: { x: [4], mode: ['a', 'b'] }, budget: 30, compare: 'mode' }, noisy);
  expect(compared.result).toMatchObject({ stoppedBy: 'decided', comparison: { verdict: 'worse' } });
});

test.each([
  [{ ...STUDY, budgte: 3 }, yOf, /budgte.*Did you mean "budget"/],
  ['no-such-study.yaml', yOf, /Cannot read no-such-study.yaml/],
  [{ ...STUDY, reuse: 'redis-3fa2c1.1' }, yOf, /name its samples.csv/],
  [STUDY, undefined, /measure must be a function/],
])('wrong input is refused before anything is measured (%#)', async (study, measure, message) => {
  const error = await explore(study, measure).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});
