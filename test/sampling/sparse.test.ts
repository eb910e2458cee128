import { recommend } from '../../shared/advice/recommend';
import { conclude } from '../../shared/loop/conclude';
import { predictorOf } from '../../shared/models/predictor';
import { describeCounts } from '../../shared/report/text/summary';
import { configurationKey } from '../../shared/space/dimension';
import { goalOf, measuring, problemOf, samplesOf, spaceOf } from '../support/problems';
import { runStudy, samplerOf } from './study';

const HUGE = { a: { to: 1e7 }, b: { to: 1e7 } };
const measure = measuring(({ a, b }) => a + 2 * b);

test.each(['dta', 'dta-paper', 'uniform', 'uncertainty', 'panic'])(
  '%s deploys all of a sparse space once, and only then calls it exhausted',
  (name) => {
    const problem = problemOf(HUGE, 30, { space: spaceOf(HUGE, ['a * b == 4096']), sampler: samplerOf(name, {}, 7) });
    const { configurations, last } = runStudy(problem, measure);
    expect(configurations.map(({ a, b }) => a * b)).toEqual(Array(13).fill(4096));
    expect([new Set(configurations.map(configurationKey)).size, last.exhausted]).toEqual([13, 'space']);
  },
);

test('a study that finds no more configurations does not claim to have deployed them all', () => {
  const only = { a: 1_234_567, b: 7_654_321 };
  const constraints = [
    `(a * a + b * 104729) % 10000019 == ${(only.a ** 2 + only.b * 104_729) % 10_000_019}`,
    `(a * b) % 9999991 == ${(only.a * only.b) % 9_999_991}`,
  ];
  const problem = problemOf(HUGE, 5, {
    space: spaceOf(HUGE, constraints),
    include: [only],
    sampler: samplerOf('uniform', {}, 1),
  });
  const { samples, configurations, last } = runStudy(problem, measure);
  expect([configurations, last.exhausted]).toEqual([[only], 'search']);
  expect(describeCounts(conclude(problem, samples).findings)).toMatch(/in a space of at least 1 and at most/);
});

test('advice moves along an equality to the best configuration with the given value', () => {
  const dimensions = { a: { to: 1e6 }, b: { to: 1e6 }, c: { to: 1e6 }, d: { to: 1e6 } };
  const problem = problemOf(dimensions, 8, { space: spaceOf(dimensions, ['a + b + c + d == 100000']) });
  const { model } = conclude(
    problem,
    samplesOf(
      problem,
      measuring(() => 1),
    ),
  );
  const goal = goalOf('abs(a - 25000) + abs(b - 25000)', [], { given: { d: 25_000 } });
  const { a, b, c, d } = recommend(model, predictorOf(model), goal).answer.configuration as Record<string, number>;
  expect([a + b + c + d, d]).toEqual([100_000, 25_000]);
  expect(Math.abs(a - 25_000) + Math.abs(b - 25_000)).toBeLessThan(100);
});
