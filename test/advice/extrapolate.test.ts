import { performanceModel } from '../../client/model';
import { fitModel } from '../../shared/models/fit-model';
import type { Model } from '../../shared/models/model';
import { goalOf, measuring, problemOf, samplesOf, spaceOf } from '../support/problems';
import { project } from '../support/sonde';

const EXTRAPOLATE = { extrapolate: true };
const DIMENSIONS = { size: [1, 2, 4, 8, 16], nodes: [1, 2, 3, 4, 6, 8], codec: ['none', 'lz4'] };

type Job = { size: number; nodes: number; codec: string };

const timeOf = ({ size, nodes, codec }: Job): number => (2 + (10 * size) / nodes) * (codec === 'lz4' ? 0.8 : 1);

function modelOf(dimensions: object, constraints: string[] = [], measure: (job: Job) => unknown = timeOf): Model {
  const problem = problemOf(dimensions, 30, { space: spaceOf(dimensions, constraints) });
  return fitModel(problem, samplesOf(problem, measuring(measure, { noise: 0.01 })));
}

function expectNear({ value, low, high }: { value: number; low: number; high: number }, truth: number): void {
  expect(Math.abs(Math.log(value / truth))).toBeLessThan(0.2);
  expect([low < truth, truth < high]).toEqual([true, true]);
}

const fitted = modelOf(DIMENSIONS);
const model = performanceModel(fitted);

test.each([
  [{ size: 160, nodes: 4, codec: 'lz4' }, { size: 16 }],
  [{ size: 16, nodes: 32, codec: 'none' }, { nodes: 8 }],
  [{ size: 0.5, nodes: 1, codec: 'none' }, { size: 1 }],
  [
    { size: 32, nodes: 12, codec: 'none' },
    { size: 16, nodes: 8 },
  ],
])('%j follows the scaling law from %j, and is marked', (job, edge) => {
  const prediction = model.predict(job, EXTRAPOLATE);
  expect(prediction).toMatchObject({ extrapolated: true, extrapolatedFrom: edge });
  expectNear(prediction.metrics.time, timeOf(job));
});

test('the interval starts as the one at the edge, widens with the distance, and stays finite', () => {
  const jobs = [16.001, 20, 40, 160, 16_000, 1e300].map((size) => ({ size, nodes: 5, codec: 'none' }));
  const estimates = model.predictAll(jobs, EXTRAPOLATE).map(({ metrics }) => metrics.time);
  const widths = estimates.map(({ low, high }) => high / low);
  expect(widths).toEqual(widths.toSorted((left, right) => left - right));
  expect(widths[3]).toBeGreaterThan(2 * widths[0]);
  expect(estimates[0].high).toBeCloseTo(model.predict({ ...jobs[0], size: 16 }).metrics.time.high, 1);
  expect(estimates.flatMap(Object.values).every(Number.isFinite)).toBe(true);
});

test('within the range, asking to extrapolate changes nothing', () => {
  const job = { size: 5, nodes: 5, codec: 'none' };
  expect(model.predict(job, EXTRAPOLATE)).toEqual(model.predict(job));
  expect(model.predict(job)).not.toHaveProperty('extrapolated');
  const goal = { minimize: 'nodes', require: 'time < 30', given: { size: 8 } };
  expect(model.recommend(goal, EXTRAPOLATE)).toEqual(model.recommend(goal));
});

test('a rate that saturates is not taken to grow for ever', () => {
  const rate = ({ nodes, size }: Job): number => size / (0.2 + 0.8 / nodes);
  const job = { size: 4, nodes: 200, codec: 'none' };
  expectNear(performanceModel(modelOf(DIMENSIONS, [], rate)).predict(job, EXTRAPOLATE).metrics.time, rate(job));
});

test('a metric that is not always positive goes on in a straight line', () => {
  const linear = performanceModel(
    modelOf({ size: [0, 1, 2, 3, 4, 5], nodes: [1, 2, 3] }, [], ({ size }) => 3 * size - 4),
  );
  const { low, value, high } = linear.predict({ size: 10, nodes: 2 }, EXTRAPOLATE).metrics.time;
  expect([low < 26, value > 18, high > 26]).toEqual([true, true, true]);
});

test.each([
  [{ size: 32, nodes: 2, codec: 'none' }, undefined, 'use --extrapolate'],
  [{ size: 4, nodes: 2, codec: 'zstd' }, EXTRAPOLATE, 'a category cannot be extrapolated'],
  [{ size: 0, nodes: 2, codec: 'none' }, EXTRAPOLATE, 'cannot reach 0'],
  [{ size: 4, nodes: 2, codec: 'none' }, { extrapolate: 'yes' }, 'extrapolate'],
])('%j with %j is refused', (job, options, message) => {
  expect(() => model.predict(job, options as object)).toThrow(message);
});

test('a dimension that ran with one value is refused', () => {
  const fixed = performanceModel(modelOf({ ...DIMENSIONS, size: [4] }));
  const refusal = 'size=8 cannot be extrapolated, since everything ran with size=4';
  expect(() => fixed.predict({ size: 8, nodes: 2, codec: 'none' }, EXTRAPOLATE)).toThrow(refusal);
  expect(() => fixed.recommend({ minimize: 'time', given: { size: 8 } }, EXTRAPOLATE)).toThrow(refusal);
});

test('a change to a dimension that never varied is called a guess, and is wide', () => {
  const problem = problemOf(DIMENSIONS, 12, { goal: goalOf('time', [], { given: { size: 4 } }) });
  const samples = samplesOf(problemOf({ ...DIMENSIONS, size: [4] }, 12), measuring(timeOf));
  const narrow = performanceModel(fitModel(problem, samples));
  const [same, other] = narrow.predictAll([4, 16].map((size) => ({ size, nodes: 5, codec: 'none' })));
  expect([same.onlyMeasuredAt, other.onlyMeasuredAt]).toEqual([undefined, { size: 4 }]);
  expect(other.metrics.time.high).toBeGreaterThan(1.5 * same.metrics.time.high);
  expect(narrow.recommend({ given: { size: 16 } }).answer?.onlyMeasuredAt).toEqual({ size: 4 });
});

describe('a range that constraints kept unmeasured', () => {
  const constraints = ['nodes <= 8', 'nodes != 5', 'size / nodes <= 8'];
  const limited = performanceModel(modelOf({ ...DIMENSIONS, nodes: { to: 32 } }, constraints));

  test.each([
    [{ size: 16, nodes: 30, codec: 'none' }, 'nodes <= 8'],
    [{ size: 16, nodes: 1, codec: 'none' }, 'size / nodes <= 8'],
  ])('counts as beyond at %j, also when nobody asked', (job, constraint) => {
    const prediction = limited.predict(job);
    expect(prediction).toMatchObject({ extrapolated: true, brokenConstraints: [constraint] });
    expectNear(prediction.metrics.time, timeOf(job));
  });

  test('is not a gap between samples', () => {
    expect(limited.predict({ size: 4, nodes: 5, codec: 'none' })).not.toHaveProperty('extrapolated');
  });

  test('is open to advice only on request, and other rules still hold', () => {
    const goal = { minimize: 'nodes', require: 'time <= 14', given: { size: 16 } };
    expect(limited.recommend(goal).answer).toBeUndefined();
    const { answer } = limited.recommend(goal, EXTRAPOLATE);
    expect(answer).toMatchObject({ extrapolated: true, extrapolatedFrom: { nodes: 8 } });
    expect(timeOf(answer?.configuration as Job)).toBeLessThanOrEqual(14);
    const fewest = (size: number): unknown =>
      limited.recommend({ minimize: 'nodes', given: { size } }, EXTRAPOLATE).answer;
    expect(fewest(40)).toMatchObject({ configuration: { nodes: 6 }, extrapolated: true });
    expect(fewest(1000)).toMatchObject({ configuration: { nodes: 1 }, extrapolated: true });
  });
});

test('the commands mark it in CSV, in text and in assignments', async () => {
  const { sonde } = project({
    'model.json': JSON.stringify(fitted),
    'jobs.csv': 'size,nodes,codec\n4,2,lz4\n64,2,lz4\n',
  });
  const recommend = ['recommend', '.', '--minimize', 'time', '--given', 'size=64', '--extrapolate'];
  const [table, text, env] = await Promise.all([
    sonde('predict', '.', '--csv', 'jobs.csv', '--extrapolate'),
    sonde(...recommend),
    sonde(...recommend, '--format', 'env'),
  ]);
  expect(table.stdout.match(/\w+(?=\r?\n)/g)).toEqual(['extrapolated', 'false', 'true']);
  const options = text.stdout.split('\n').filter((line: string) => /Recommended|Next best/.test(line));
  expect(options).toEqual(Array(5).fill(expect.stringContaining('extrapolated from size=16')));
  expect(env.stdout).toBe('# extrapolated from size=16\nsize=64\nnodes=8\ncodec=lz4\n');
  for (const { stderr } of [table, text, env]) expect(stderr).toContain('is extrapolated');
});
