import { fitModel } from '../../shared/models/fit-model';
import { predictorOf } from '../../shared/models/predictor';
import { mean, median } from '../../shared/numerics/statistics';
import { DEFAULT_SAMPLER } from '../../shared/study/study';
import { measuring, problemOf, samplesOf } from '../support/problems';

const DIMENSIONS = { nodes: { to: 16 }, size: [1, 2, 4, 8, 16], codec: ['none', 'lz4', 'zstd'], idle: [0, 1, 2] };
const timeOf = ({ nodes, size, codec }) => 5 + ((40 * size) / nodes) * (codec === 'zstd' ? 1.5 : 1);
const problem = problemOf(DIMENSIONS, 60);
const paper = { ...problem, sampler: { ...DEFAULT_SAMPLER, name: 'dta-paper' } };
const unseen = samplesOf(problemOf(DIMENSIONS, 300, { seed: 2 }), measuring(timeOf, { noise: 0.05, seed: 2 }));
const configurations = unseen.map(({ configuration }) => configuration);
const samples = samplesOf(problem, measuring(timeOf, { noise: 0.05 }));
const model = fitModel(problem, samples);

const errorsOf = (fitted) =>
  predictorOf(fitted)
    .smoothed('time', configurations)
    .map((value, row) => Math.abs(value / timeOf(configurations[row]) - 1));
const sampleAt = (configuration, rest) => ({
  configuration,
  purpose: 'explore',
  round: 1,
  status: 'ok',
  metrics: {},
  repeats: {},
  ...rest,
});

test('the model sees through noise, and its held-out error is about that of a new measurement', () => {
  expect(median(errorsOf(model))).toBeLessThan(0.03);
  expect(model.fits.time.heldOut.typicalError).toBeGreaterThan(0.025);
  expect(model.fits.time.heldOut.typicalError).toBeLessThan(0.07);
  expect(model.fits.time.heldOut.points.map(({ measured }) => measured)).toEqual(
    samples.map(({ metrics }) => metrics.time),
  );
});

test.each([
  ['the default model', model],
  ["the paper's model", fitModel(paper, samples)],
])('the 90%% intervals of %s cover most new measurements, and not all', (_name, fitted) => {
  const estimates = predictorOf(fitted).predict('time', configurations);
  const coverage = mean(
    estimates.map(({ low, high }, row) => Number(low <= unseen[row].metrics.time && unseen[row].metrics.time <= high)),
  );
  expect(coverage).toBeGreaterThan(0.8);
  expect(coverage).toBeLessThan(0.99);
});

test('a measured configuration predicts its measured value, and is believed to be nearer the truth', () => {
  const predictor = predictorOf(model);
  const sampled = samples.map(({ configuration }) => configuration);
  const missOf = (estimates) => mean(estimates.map(({ value }, row) => Math.abs(value / timeOf(sampled[row]) - 1)));
  expect(predictor.predict('time', sampled).map(({ value }) => value)).toEqual(
    samples.map(({ metrics }) => metrics.time),
  );
  expect(missOf(predictor.believe('time', sampled))).toBeLessThan(missOf(predictor.predict('time', sampled)));
});

test('a value between the listed ones is predicted', () => {
  const between = { nodes: 4, size: 6, codec: 'lz4', idle: 1 };
  expect(predictorOf(model).predict('time', [between])[0].value / timeOf(between)).toBeCloseTo(1, 0.7);
});

test.each([0.01, 100])('one sample that is %d times its true value does not bend the model', (factor) => {
  const wild = samples.with(7, { ...samples[7], metrics: { time: factor * samples[7].metrics.time } });
  const bent = fitModel(problem, wild);
  const [believed] = predictorOf(bent).smoothed('time', [wild[7].configuration]);
  expect(median(errorsOf(bent))).toBeLessThan(0.04);
  expect(Math.abs(believed / timeOf(wild[7].configuration) - 1)).toBeLessThan(0.2);
});

test('one gross sample among only 15 does not hide itself', () => {
  const few = samples.slice(0, 15).with(7, { ...samples[7], metrics: { time: samples[7].metrics.time / 100 } });
  const [believed] = predictorOf(fitModel(problem, few)).smoothed('time', [few[7].configuration]);
  expect(believed / timeOf(few[7].configuration)).toBeGreaterThan(0.6);
});

test('repeats that disagree widen the noise', () => {
  const noiseWith = (spread) => {
    const repeated = samples.map((sample) => ({
      ...sample,
      repeats: { time: [1 / spread, 1, spread].map((factor) => factor * sample.metrics.time) },
    }));
    return median(fitModel(problem, repeated).fits.time.learned.noises);
  };
  expect(noiseWith(1.2)).toBeGreaterThan(100 * noiseWith(1.01));
});

test("the paper's recipe picks a line for a plane and a tree for two planes", () => {
  const chosenFor = (surface) =>
    fitModel(paper, samplesOf(paper, measuring(surface, { noise: 0.002 }))).fits.time.regressor;
  expect(['linear', 'model-tree']).toContain(chosenFor(({ nodes, size }) => 10 + nodes + size));
  expect(chosenFor(({ nodes, size, codec }) => (codec === 'none' ? 200 - 9 * nodes : 10 + 4 * size))).toBe(
    'model-tree',
  );
});

describe.each([
  ['the default model', problem],
  ["the paper's model", paper],
])('%s has only finite numbers', (_name, base) => {
  test.each([
    ['one row', 1, () => 7],
    ['two rows', 2, timeOf],
    ['a constant', 12, () => 0.1],
    ['all zeros', 12, () => 0],
    ['some zeros', 12, ({ nodes }) => Math.max(0, nodes - 8)],
    ['negative values', 12, ({ nodes }) => 4 - nodes],
    ['huge values', 12, ({ nodes }) => nodes * 1e200],
    ['tiny values', 12, ({ nodes }) => nodes * 1e-200],
  ])('from %s', (_case, deployments, surface) => {
    const few = samplesOf({ ...base, budget: { deployments } }, measuring(surface));
    const fitted = fitModel(base, few);
    expect(JSON.stringify(fitted.fits)).not.toMatch(/null/);
    for (const { low, value, high } of predictorOf(fitted).predict('time', configurations.slice(0, 20))) {
      expect(Number.isFinite(high - low) && low <= value && value <= high).toBe(true);
    }
  });
});

test('a constant metric is predicted as that constant', () => {
  const fitted = fitModel(
    problem,
    samplesOf(
      problemOf(DIMENSIONS, 12),
      measuring(() => 42),
    ),
  );
  expect(predictorOf(fitted).predict('time', configurations)[0].value).toBeCloseTo(42, 10);
  expect(fitted.fits.time.heldOut.typicalError).toBeCloseTo(0, 10);
});

test("estimates keep within a metric's declared bounds", () => {
  const bounded = problemOf(DIMENSIONS, 15, { metrics: [{ name: 'time', better: 'higher', min: 0, max: 100 }] });
  const fitted = fitModel(
    bounded,
    samplesOf(
      bounded,
      measuring(({ nodes }) => Math.min(100, 12 * nodes)),
    ),
  );
  expect(
    Math.max(
      ...predictorOf(fitted)
        .predict('time', configurations)
        .map(({ high }) => high),
    ),
  ).toBe(100);
});

test('a timeout is a lower bound on its configuration, and never a value', () => {
  const timed = problemOf({ nodes: { to: 16 } }, 8, { metrics: [{ name: 'wall_s', better: 'lower' }] });
  const finished = [3, 5, 7, 9, 12, 16].map((nodes) => sampleAt({ nodes }, { metrics: { wall_s: 60 / nodes } }));
  const fitted = fitModel(timed, [...finished, sampleAt({ nodes: 1 }, { status: 'timeout', timeoutSeconds: 500 })]);
  expect(fitted.fits).toEqual(fitModel(timed, finished).fits);
  expect(predictorOf(fitted).predict('wall_s', [{ nodes: 1 }])[0].low).toBe(500);
  expect(predictorOf(fitted).feasibility([{ nodes: 1 }, { nodes: 12 }])).toEqual([0, 1]);
});

test.each(['failed', 'infeasible'])('a deployment that ended %s gives no value, even if it has one', (status) => {
  const few = samples.slice(0, 6);
  const wrong = sampleAt(few[0].configuration, { status, metrics: { time: 1e6 } });
  expect(fitModel(problem, [...few, wrong]).fits).toEqual(fitModel(problem, few).fits);
});

test('a transient failure is not held against its configuration', () => {
  const unlucky = sampleAt(configurations[0], {
    status: 'failed',
    failure: { message: 'no capacity', isTransient: true },
  });
  expect(predictorOf(fitModel(problem, [...samples.slice(0, 6), unlucky])).feasibility([configurations[0]])).toEqual([
    1,
  ]);
});

test('with no value measured, predicting says so', () => {
  const fitted = fitModel(
    problem,
    samplesOf(
      problemOf(DIMENSIONS, 3),
      measuring(() => 'infeasible'),
    ),
  );
  expect(() => predictorOf(fitted).predict('time', configurations)).toThrow('no deployment of "test" measured it');
});
