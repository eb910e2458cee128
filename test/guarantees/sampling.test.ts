import { planRound } from '../../shared/loop/plan-round';
import { fitModel } from '../../shared/models/fit-model';
import { explore } from '../../shared/sampling/explore';
import { SAMPLER_NAMES } from '../../shared/study/study';
import { samplerOf } from '../sampling/study';
import { goalOf, measuring, problemOf, samplesOf } from '../support/problems';

const GRID = { nodes: { to: 16 }, size: [1, 2, 4, 8, 16] };
const timeOf = ({ nodes, size }) => 5 + (40 * size) / nodes;
const samplesFrom = (count) => samplesOf(problemOf(GRID, count), measuring(timeOf, { noise: 0.05 }));

test('only dta and dta-paper choose otherwise under other weights', () => {
  const samples = samplesFrom(24);
  const choices = (name, weights) => {
    const problem = problemOf(GRID, 40, { cost: 'nodes', sampler: samplerOf(name, weights, 8) });
    return JSON.stringify(explore(problem, samples, undefined, 8).choices);
  };
  const swayed = SAMPLER_NAMES.filter((name) => choices(name, {}) !== choices(name, { error: 0, size: 1, cost: 1 }));
  expect(swayed.sort()).toEqual(['dta', 'dta-paper']);
});

test.each(SAMPLER_NAMES)("with a target error, %s goes by the final model's held-out error", (name) => {
  // Beyond 60 samples, a sampler's own figure is a quicker and lower one.
  const samples = samplesFrom(name === 'uncertainty' ? 62 : 12);
  const problem = problemOf(GRID, 0, { budget: { deployments: 80, targetError: 1e-6 }, sampler: samplerOf(name) });
  expect(explore(problem, samples, undefined, 1).errors).toEqual({
    time: fitModel(problem, samples).fits.time.heldOut.typicalError,
  });
});

describe('a reused configuration', () => {
  const reused = samplesOf(
    problemOf({ nodes: [1, 2, 4, 8] }, 4),
    measuring(({ nodes }) => 100 / nodes),
  ).map((sample) => ({ ...sample, purpose: 'reuse', round: 0 }));
  const choicesWith = (rest) => planRound(problemOf({ nodes: [1, 2, 4, 8] }, 4, rest), reused, undefined).choices;

  test('is not deployed again for being included', () => {
    expect(choicesWith({ include: [{ nodes: 2 }] })).toEqual([]);
  });

  test('is deployed again to verify it as the answer', () => {
    expect(choicesWith({ goal: goalOf('nodes', ['time <= 40'], { verify: 2 }) })).toEqual([
      { configuration: { nodes: 4 }, purpose: 'verify' },
    ]);
  });
});
