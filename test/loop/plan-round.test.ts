import { planRound } from '../../shared/loop/plan-round';
import { simulate } from '../../shared/loop/simulate';
import { configurationKey } from '../../shared/space/dimension';
import { spendOf, totalSpend } from '../../shared/study/budget';
import { goalOf, measuring, problemOf, samplesOf } from '../support/problems';

const GRID = { nodes: { to: 16 }, size: [1, 2, 4, 8] };
const scaling = ({ nodes, size }) => (100 * size) / nodes;
const CHEAPEST = { cost: 'nodes', goal: goalOf('cost', ['time <= 45'], { given: { size: 4 }, verify: 3 }) };

const distinct = (samples) => new Set(samples.map(({ configuration }) => configurationKey(configuration))).size;
const purposes = (samples) => samples.map(({ purpose }) => purpose);

/** As the workflow drives it: the state travels as JSON, and only `most` choices of a round are deployed. */
function drive(problem, measure, { samples = [], state = undefined, most = Number.POSITIVE_INFINITY } = {}) {
  const plan = planRound(problem, samples, state);
  expect(plan.choices.length === 0).toBe(plan.stop !== undefined);
  const next = JSON.parse(JSON.stringify(plan.state));
  if (plan.stop) return { ...plan, samples, state: next };
  const deployed = plan.choices
    .slice(0, most)
    .map((choice) => ({ ...choice, ...measure(choice.configuration), round: 1 }));
  return drive(problem, measure, { samples: [...samples, ...deployed], state: next, most });
}

describe('the budget of deployments', () => {
  test.each([1, 2, 7, 19])('of %i is spent exactly, failed and verifying deployments included', (budget) => {
    const measure = measuring((each) => (each.nodes % 5 === 0 ? 'failed' : scaling(each)));
    const { samples, stop } = drive(problemOf(GRID, budget, { ...CHEAPEST, parallel: 3 }), measure);
    expect([samples.length, stop]).toEqual([budget, 'deployments']);
  });

  test('is spent exactly when only a part of each round is deployed', () => {
    const { samples } = drive(problemOf(GRID, 13), measuring(scaling), { most: 2 });
    expect([samples.length, distinct(samples)]).toEqual([13, 13]);
  });

  test('is spent even when nothing ever runs', () => {
    const { samples, best } = drive(
      problemOf(GRID, 14, CHEAPEST),
      measuring(() => 'infeasible'),
    );
    expect([distinct(samples), best]).toEqual([14, undefined]);
  });

  test('is not charged for reused samples, and none of them is explored again', () => {
    const reused = samplesOf(problemOf(GRID, 10), measuring(scaling)).map((each) => ({
      ...each,
      purpose: 'reuse',
      round: 0,
    }));
    const { samples } = drive(problemOf(GRID, 5), measuring(scaling), { samples: reused });
    expect([samples.length, distinct(samples)]).toEqual([15, 15]);
  });

  test('above the size of the space deploys each configuration once', () => {
    const { samples, stop } = drive(problemOf({ nodes: [1, 2, 3], size: [1, 4] }, 50), measuring(scaling));
    expect([samples.length, distinct(samples), stop]).toEqual([6, 6, 'space']);
  });

  test('that just covers the space keeps nothing back to verify', () => {
    const { samples } = drive(problemOf({ nodes: [4, 8, 16], size: [1, 4] }, 6, CHEAPEST), measuring(scaling));
    expect(distinct(samples)).toBe(6);
  });

  test('always covers what must be included', () => {
    const include = [1, 2, 3].map((nodes) => ({ nodes, size: 8 }));
    const { samples } = drive(problemOf(GRID, 4, { ...CHEAPEST, include }), measuring(scaling));
    expect(purposes(samples).slice(0, 3)).toEqual(['include', 'include', 'include']);
  });

  test('once extended, resumes exploring after the answer was verified', () => {
    const first = drive(problemOf(GRID, 14, CHEAPEST), measuring(scaling));
    expect(purposes(first.samples)).toContain('verify');
    const { samples } = drive(problemOf(GRID, 18, CHEAPEST), measuring(scaling), first);
    expect(samples).toHaveLength(18);
    expect(purposes(samples).slice(14, 16)).toEqual(['explore', 'explore']);
  });
});

describe('the other budgets', () => {
  test('a deployment spends its hourly cost for as long as it was deployed', () => {
    expect(spendOf('2 * nodes', { configuration: { nodes: 3 }, deployedSeconds: 1800 })).toBe(3);
    expect(spendOf(undefined, { configuration: { nodes: 3 }, deployedSeconds: 1800 })).toBe(0);
  });

  test('the cost is nearly used up and never passed, and the answer is still verified', () => {
    const problem = problemOf(GRID, 60, { ...CHEAPEST, budget: { deployments: 60, cost: 150 } });
    const { samples, stop } = drive(problem, measuring(scaling, { deployedSeconds: 3600 }));
    expect(stop).toBe('cost');
    expect(totalSpend(problem.cost, samples)).toBeLessThanOrEqual(150);
    expect(totalSpend(problem.cost, samples)).toBeGreaterThan(110);
    expect(purposes(samples)).toContain('verify');
  });

  test('exploring ends in time to verify', () => {
    const problem = problemOf(GRID, 60, { ...CHEAPEST, budget: { deployments: 60, timeMs: 20 * 60_000 } });
    const { samples, stop, best } = drive(problem, measuring(scaling, { deployedSeconds: 60 }));
    expect(stop).toBe('time');
    expect(samples.length).toBeLessThanOrEqual(20);
    expect(best.evidence).toBe('verified');
  });

  test('exploring ends at the target error, and the answer is then verified', () => {
    const problem = problemOf(GRID, 60, { ...CHEAPEST, budget: { deployments: 60, targetError: 0.05 } });
    const { samples, stop } = drive(problem, measuring(scaling));
    expect(stop).toBe('target-error');
    expect(samples.length).toBeLessThan(40);
    expect(purposes(samples).at(-1)).toBe('verify');
  });
});

test('the best so far is the best measurement that meets the goal', () => {
  const problem = problemOf(GRID, 64, CHEAPEST);
  const { best } = planRound(problem, samplesOf(problem, measuring(scaling)), undefined);
  expect(best).toEqual({ configuration: { nodes: 9, size: 4 }, objective: 'cost', value: 9, evidence: 'measured' });
});

test('a simulation measures only what it pays for, and the same again from the same seed', () => {
  const measure = jest.fn(measuring(scaling));
  const { samples } = simulate(problemOf(GRID, 12), measure);
  expect(measure.mock.calls.flat()).toEqual(samples.map(({ configuration }) => configuration));
  expect(simulate(problemOf(GRID, 12), measuring(scaling)).samples).toEqual(samples);
});
