import { conclude } from '../../shared/loop/conclude';
import { planRound } from '../../shared/loop/plan-round';
import { simulate } from '../../shared/loop/simulate';
import { studentLimit } from '../../shared/numerics/student';
import { summarise } from '../../shared/report/text/summary';
import { verdictLines } from '../../shared/report/text/verdict';
import { changeOf, typicalGap } from '../../shared/verdicts/change';
import { concludeComparison } from '../../shared/verdicts/paired/conclude';
import { measuring, problemOf, spaceOf } from '../support/problems';

const BUILDS = { build: ['old', 'new'] };
const compared = (others, budget, rest = {}) =>
  problemOf({ ...BUILDS, ...others }, budget, { compare: { dimension: 'build', tolerance: 0.03 }, ...rest });
const slower = (factor) => (each) => (each.build === 'new' ? 10 * factor : 10);

function run(problem, outcomeOf, options = {}) {
  const { samples, stop } = simulate(problem, measuring(outcomeOf, { seed: problem.seed, ...options }));
  const comparison = concludeComparison(problem, samples);
  return { ...comparison, samples, stop, text: verdictLines(comparison).join('\n') };
}

test("Student's limits are those of the tables", () => {
  expect([studentLimit(0.9, 1), studentLimit(0.95, 7), studentLimit(0.99, 30)]).toEqual(
    [6.314, 2.365, 2.75].map((limit) => expect.closeTo(limit, 3)),
  );
});

test('one wild pair neither makes a change nor hides one', () => {
  const { low, high } = changeOf(typicalGap([0.1, 0.09, 0.11, 0.1, 0.12, 0.08, -2, 0.1, 0.105]));
  expect([low > 0.08, high < 0.13]).toEqual([true, true]);
});

test.each([
  [1.3, 'lower', 'worse'],
  [0.7, 'lower', 'better'],
  [1.3, 'higher', 'better'],
  [1.02, 'lower', 'same'],
])('an exact factor of %d, where %s is better, is %s after five pairs', (factor, better, verdict) => {
  const result = run(compared({}, 40, { metrics: [{ name: 'time', better }] }), slower(factor));
  expect([result.verdict, result.stop, result.samples.length]).toEqual([verdict, 'decided', 10]);
  expect(result.metrics.time).toMatchObject({ before: 10, low: expect.closeTo(factor - 1, 9) });
});

test('neither a machine that keeps slowing nor a gain from going second is taken for a change', () => {
  const verdicts = [1, 2, 3, 4, 5, 6].map((seed) => {
    let runs = 0;
    return run(compared({}, 40, { seed }), () => 1.05 ** runs * (runs++ % 2 === 0 ? 1.3 : 1)).verdict;
  });
  expect(new Set(verdicts)).toEqual(new Set(['inconclusive']));
});

test('noise alone seldom raises an alarm, although the study looks after every pair', () => {
  const verdicts = Array.from({ length: 100 }, (_, seed) => run(compared({}, 24, { seed }), slower(1), { noise: 0.3 }));
  expect(verdicts.filter(({ verdict }) => verdict !== 'inconclusive').length).toBeLessThanOrEqual(5);
});

test.each([2, 3, 5])('a budget of %i is too small for a verdict, and is spent on whole pairs', (budget) => {
  const { verdict, doubt, samples } = run(compared({}, budget), slower(2));
  expect([verdict, doubt, samples.length]).toEqual(['inconclusive', 'few-pairs', budget - (budget % 2)]);
});

test('a larger budget goes on from the pairs so far', () => {
  const { samples } = run(compared({}, 4), slower(2));
  expect(planRound(compared({}, 4), samples, undefined).stop).toBe('deployments');
  expect(planRound(compared({}, 8), samples, undefined).choices).toHaveLength(2);
});

test('a budget of cost ends between pairs', () => {
  const problem = compared({}, 40, { cost: '3600', budget: { deployments: 40, cost: 5.5 } });
  const { stop, samples } = run(problem, slower(2), { deployedSeconds: 1 });
  expect([stop, samples.length]).toEqual(['cost', 4]);
});

test('reused samples, a lone half and a fault of the infrastructure make no pair', () => {
  const problem = compared({}, 40);
  const { samples } = run(problem, slower(1.3));
  const reused = samples.map((sample) => ({ ...sample, purpose: 'reuse' }));
  const lost = { ...samples[1], status: 'failed', metrics: {}, failure: { message: 'lost', isTransient: true } };
  const mixed = [...reused, samples[0], lost, samples[0], ...samples.slice(0, 6), samples[6]];
  expect(concludeComparison(problem, mixed)).toMatchObject({ verdict: 'worse', pairs: 3 });
  expect(concludeComparison(problem, mixed).failures).toBeUndefined();
});

test('with parallel, each round is whole pairs that all start at once', () => {
  const { samples } = run(compared({ size: [1, 2, 3] }, 21, { parallel: 5 }), slower(1), { noise: 0.3 });
  const sizes = [...new Set(samples.map(({ round }) => round))].map(
    (round) => samples.filter((sample) => sample.round === round).length,
  );
  expect(new Set(sizes)).toEqual(new Set([2, 4]));
});

test.each(['failed', 'timeout', 'infeasible'])('a variant that always ends as %s is worse', (status) => {
  const result = run(compared({}, 40), ({ build }) => (build === 'new' ? status : 10));
  expect(result).toMatchObject({ verdict: 'worse', stop: 'decided', failures: { before: 0, after: 6, pairs: 6 } });
  expect(result.text).toMatch(/build=new fails more often than build=old.*ended ok in 6, and build=new in none/s);
});

test('a variant that is faster when it does not time out is no gain', () => {
  let runs = 0;
  const result = run(compared({}, 20), ({ build }) => (build === 'old' ? 10 : runs++ === 1 ? 'timeout' : 5));
  expect(result).toMatchObject({ verdict: 'inconclusive', doubt: 'failures' });
  expect(result.text).not.toContain('better');
});

test('when "before" never runs, the study gives up early and claims no gain', () => {
  const result = run(compared({}, 40), ({ build }) => (build === 'old' ? 'failed' : 10));
  expect([result.verdict, result.doubt, result.samples.length]).toEqual(['inconclusive', 'failures', 8]);
});

test('one worse metric outweighs a better one, even if it was zero or is negative', () => {
  const metrics = ['time', 'errors', 'offset'].map((name) => ({ name, better: 'lower' }));
  const result = run(compared({}, 40, { metrics }), ({ build }) =>
    build === 'old' ? { time: 10, errors: 0, offset: -10 } : { time: 5, errors: 4, offset: -5 },
  );
  expect(result.verdict).toBe('worse');
  expect(result.metrics).toMatchObject({
    time: { verdict: 'better' },
    errors: { verdict: 'worse', change: 4, isAbsolute: true, after: 4 },
    offset: { verdict: 'worse', change: 0.5, after: -5 },
  });
});

describe('with other dimensions', () => {
  const SPACE = { size: { to: 20 }, threads: { to: 10 }, codec: ['lz4', 'zstd'] };

  test('a change in a fifth of the space is placed, and its figures come from fresh pairs', () => {
    const result = run(compared(SPACE, 60), (each) => slower(each.threads > 8 ? 1.3 : 1)(each), { noise: 0.02 });
    expect([result.verdict, result.stop, result.where.threads > 8]).toEqual(['worse', 'decided', true]);
    expect(result.metrics.time.change).toBeCloseTo(0.3, 1);
    const there = result.samples.filter(({ configuration }) =>
      Object.keys(SPACE).every((name) => configuration[name] === result.where[name]),
    );
    expect(result.pairs).toBe(there.length / 2 - 1);
  });

  test('a change that grows with two dimensions is followed to their corner', () => {
    const result = run(compared(SPACE, 60), (each) => slower(1 + (each.size * each.threads) / 200)(each));
    expect(result.metrics.time.change).toBeGreaterThan(0.85);
  });

  test('a gain on average does not hide a loss or a failure in one place', () => {
    const inOne = (outcome) => (each) => (each.build === 'old' ? 10 : each.size === 3 ? outcome : 5);
    for (const outcome of [12, 'failed']) {
      const result = run(compared({ size: [1, 2, 3, 4, 5] }, 60), inOne(outcome));
      expect([result.verdict, result.where]).toEqual(['worse', { size: 3 }]);
    }
  });

  test('a small gain in one place is named, though the average is the same', () => {
    const result = run(compared({ size: [1, 2, 3, 4, 5] }, 80), (each) => slower(each.size === 3 ? 0.94 : 1)(each));
    expect([result.verdict, result.where]).toEqual(['better', { size: 3 }]);
  });

  test('"same" needs enough of the space', () => {
    expect(run(compared(SPACE, 20), slower(1))).toMatchObject({ verdict: 'inconclusive', doubt: 'few-configurations' });
    expect(run(compared(SPACE, 60), slower(1))).toMatchObject({ verdict: 'same', overall: { configurations: 18 } });
  });

  test('included configurations come first, constraints hold, and what neither variant can run is left', () => {
    const space = spaceOf({ ...BUILDS, size: [1, 2, 3, 4] }, ['size != 2']);
    const problem = compared({}, 40, { space, include: [{ build: 'new', size: 4 }] });
    const { samples, verdict } = run(problem, ({ size }) => (size === 1 ? 'infeasible' : 10));
    const sizes = samples.map(({ configuration }) => configuration.size);
    expect([verdict, sizes[0], sizes.includes(2), sizes.filter((size) => size === 1)]).toEqual([
      'same',
      4,
      false,
      [1, 1],
    ]);
  });
});

test('the summary opens with the verdict, and the model adds nothing that could contradict it', () => {
  const problem = compared({}, 40);
  const { findings } = conclude(problem, run(problem, slower(1.3)).samples);
  expect(summarise(findings)).toMatch(/^Worse: build=new is worse than build=old: time \+30% \(90%: \+30% to \+30%\)/);
  expect([findings.metrics, findings.warnings]).toEqual([{}, []]);
  expect(conclude(problem, []).findings.comparison.verdict).toBe('inconclusive');
});
