import { fitModel } from '../../shared/models/fit-model';
import { predictorOf } from '../../shared/models/predictor';
import { Random } from '../../shared/numerics/random';
import { problemOf } from '../support/problems';

/** The highest chance of running among 50 new configurations, after 15 samples of which those at `failing` failed. */
function highestChance(settings, failing) {
  const random = new Random(1);
  const names = Array.from({ length: settings }, (_, index) => `setting${index}`);
  const draw = () => Object.fromEntries(names.map((name) => [name, 1 + random.below(4)]));
  const problem = problemOf(Object.fromEntries(names.map((name) => [name, [1, 2, 3, 4]])), 15);
  const samples = Array.from({ length: 15 }, (_, index) => ({
    configuration: draw(),
    purpose: 'explore',
    round: 1,
    repeats: {},
    ...(failing.includes(index) ? { status: 'failed', metrics: {} } : { status: 'ok', metrics: { time: 10 + index } }),
  }));
  return Math.max(...predictorOf(fitModel(problem, samples)).feasibility(Array.from({ length: 50 }, draw)));
}

test.each([[[]], [[3]], [[8, 12]]])(
  'among 60 settings, 15 samples with failures at %j make nothing sure',
  (failing) => {
    expect(highestChance(60, failing)).toBeLessThan(0.9);
  },
);

test('among 5 settings, 15 samples that all ran raise no doubt', () => {
  expect(highestChance(5, [])).toBe(1);
});
