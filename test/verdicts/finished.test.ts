import { fitModel } from '../../shared/models/fit-model';
import { compareModels } from '../../shared/verdicts/finished/compare';
import { measuring, problemOf, samplesOf } from '../support/problems';

const GRID = { nodes: { to: 16 }, size: [1, 2, 4, 8], codec: ['lz4', 'zstd'] };
const timeOf = ({ nodes, size }) => 10 + (100 * size) / nodes;
const TOLERANCE = 0.03;

/** `seed` decides the configurations, and `run` the noise. */
function modelOf(factorOf, { seed = 1, run = 1, dimensions = GRID, budget = 36, ...rest } = {}) {
  const problem = problemOf(dimensions, budget, { seed, ...rest });
  const outcomeOf = (each) => (typeof factorOf(each) === 'string' ? factorOf(each) : factorOf(each) * timeOf(each));
  return fitModel(problem, samplesOf(problem, measuring(outcomeOf, { noise: 0.03, seed: run })));
}

const before = modelOf(() => 1);
const against = (factorOf, options = {}) => compareModels(before, modelOf(factorOf, { run: 2, ...options }), TOLERANCE);
const changesIn = ({ metrics }) => metrics.time.differences.map(({ verdict, where }) => `${verdict} ${where}`);

test.each([1, 2, 3])('noise alone is no difference, whichever configurations were measured (seed %i)', (seed) => {
  const comparison = against(() => 1, { seed });
  expect([comparison.hasRegression, changesIn(comparison)]).toEqual([false, []]);
});

test.each([1, 2])('a slowdown of 15%% everywhere is a regression of that size (seed %i)', (seed) => {
  const comparison = against(() => 1.15, { seed });
  expect([comparison.hasRegression, changesIn(comparison)]).toEqual([true, ['worse everywhere']]);
  const [difference] = comparison.metrics.time.differences;
  expect(difference.after / difference.before).toBeCloseTo(1.15, 1);
});

test('a regression in one part of the space is placed there, beside an improvement in the rest', () => {
  const changes = changesIn(against(({ codec }) => (codec === 'zstd' ? 1.4 : 0.8)));
  expect(changes).toEqual(['worse codec == "zstd"', 'better elsewhere']);
});

test('a single configuration that is far slower is named', () => {
  const { nodes, size, codec } = before.samples[0].configuration;
  const comparison = against((each) => (each.nodes === nodes && each.size === size && each.codec === codec ? 2 : 1));
  expect(changesIn(comparison)).toEqual([`worse nodes=${nodes} size=${size} codec=${codec}`]);
});

test('a rise is no regression where higher is better', () => {
  const comparison = against(() => 1.2, { metrics: [{ name: 'time', better: 'higher' }] });
  expect([comparison.hasRegression, changesIn(comparison)]).toEqual([false, ['better everywhere']]);
});

test('a change within the tolerance is ignored', () => {
  expect(
    compareModels(
      before,
      modelOf(() => 1.1),
      0.15,
    ).hasRegression,
  ).toBe(false);
});

test('six configurations are enough to see a slowdown of 30%', () => {
  const small = { dimensions: { nodes: [1, 2, 4], size: [1, 8] }, budget: 6 };
  const comparison = compareModels(
    modelOf(() => 1, small),
    modelOf(() => 1.3, { ...small, run: 2 }),
    TOLERANCE,
  );
  expect(changesIn(comparison)).toEqual(['worse everywhere']);
});

test('a configuration that no longer runs is a regression', () => {
  const { hasRegression, broken } = against(({ size }) => (size === 8 ? 'failed' : 1));
  expect(hasRegression).toBe(true);
  expect(new Set(broken.map(({ size }) => size))).toEqual(new Set([8]));
});

test('studies of other dimensions, or of ranges that do not meet, are refused', () => {
  expect(() => against(() => 1, { dimensions: { nodes: [1, 2], size: [1] } })).toThrow(/different dimensions/);
  expect(() => against(() => 1, { dimensions: { ...GRID, nodes: [32, 64] } })).toThrow(/nothing in common/);
});
