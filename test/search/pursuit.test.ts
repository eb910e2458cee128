import { conclude } from '../../shared/loop/conclude';
import { planRound } from '../../shared/loop/plan-round';
import { simulate } from '../../shared/loop/simulate';
import { learnFailureRules } from '../../shared/models/failure-rules';
import { Random } from '../../shared/numerics/random';
import { summarise } from '../../shared/report/text/summary';
import { configurationKey } from '../../shared/space/dimension';
import { goalOf, measuring, problemOf, samplesOf } from '../support/problems';

const keysOf = (samples) => samples.map(({ configuration }) => configurationKey(configuration));

describe('a study with a given value', () => {
  const goal = goalOf('time', [], { given: { size: 4 }, verify: 2 });
  const problem = problemOf({ threads: { to: 30 }, buffer: { to: 30 }, size: [1, 2, 4, 8] }, 20, { goal });
  const timeOf = ({ threads, buffer, size }) => size * (10 + (threads - 21) ** 2 / 10 + (buffer - 8) ** 2 / 10);
  let samples;
  let findings;
  beforeAll(() => {
    ({ samples } = simulate(problem, measuring(timeOf)));
    ({ findings } = conclude(problem, samples));
  });

  test('deploys nothing else, and comes within 3% of the best of 900 in 20 deployments', () => {
    expect(samples.map(({ configuration }) => configuration.size)).toEqual(Array(20).fill(4));
    expect(findings.recommendation.answer.evidence).toBe('verified');
    expect(timeOf(findings.recommendation.answer.configuration)).toBeLessThan(41.2);
  });

  test('says where its model is sharp, and claims nothing of other values', () => {
    expect(summarise(findings)).toMatch(/sharpest near the answer.*Only size=4 was measured/);
    expect(findings.metrics.time.importance).toContainEqual({ dimension: 'size', share: 0, effect: 'unknown' });
    expect(findings.metrics.time.best.predicted.configuration.size).toBe(4);
  });

  test('does not say so when the sampler ignored the goal', () => {
    const uniform = { ...problem, sampler: { ...problem.sampler, name: 'uniform' } };
    expect(summarise(conclude(uniform, samplesOf(uniform, measuring(timeOf))).findings)).not.toMatch(/sharpest|Only/);
  });

  test('fills a parallel round with different configurations', () => {
    const { choices } = planRound({ ...problem, parallel: 4 }, samples.slice(0, 8), undefined);
    expect(new Set(keysOf([...choices, ...samples.slice(0, 8)])).size).toBe(12);
  });

  test('goes on from the state of a 0.1.0 study, which maps the whole space first', () => {
    const state = { schedule: { budget: 20, leanFrom: 11, verifyFrom: 18 } };
    const sizesAfter = (count) =>
      planRound(problem, samples.slice(0, count), state).choices.map(({ configuration }) => configuration.size);
    expect(sizesAfter(8).some((size) => size !== 4)).toBe(true);
    expect(sizesAfter(11)).toEqual([4]);
  });
});

describe('the highest rate that keeps within a limit', () => {
  const goal = goalOf('rate', ['time <= 20'], { direction: 'maximize', verify: 2 });

  test.each([
    [2, 800],
    [11, 800],
    [56, 800],
    [37, 'failed'],
  ])('is found to be %i of 64 in 12 deployments, when beyond it comes %s', (knee, beyond) => {
    const problem = problemOf({ rate: { to: 64 } }, 12, { goal, seed: knee });
    const measure = measuring(({ rate }) => (rate <= knee ? 1 / (1 - (0.93 * rate) / knee) : beyond));
    const { recommendation, warnings } = conclude(problem, simulate(problem, measure).samples).findings;
    expect(recommendation.answer).toMatchObject({ configuration: { rate: knee }, evidence: 'verified' });
    expect(warnings.map(({ kind }) => kind)).not.toContain('wild-samples');
  });

  test('takes a lone sample beyond a knee for a cliff, and one beyond a gentle slope for wild', () => {
    const warningsFor = (timeOf) => {
      const rates = [1, 8, 20, 33, 46, 53, 54, 55, 55, 56, 59];
      const measure = measuring(({ rate }) => (rate === 59 ? 800 : timeOf(rate)));
      const samples = rates.map((rate) => ({
        configuration: { rate },
        purpose: 'explore',
        round: 0,
        ...measure({ rate }),
      }));
      return conclude(problemOf({ rate: { to: 64 } }, 12), samples).findings.warnings.map(({ kind }) => kind);
    };
    expect(warningsFor((rate) => 1 / (1 - rate / 58.9))).not.toContain('wild-samples');
    expect(warningsFor((rate) => Math.sqrt(rate))).toContain('wild-samples');
  });
});

test('once nothing new can win, what noise left in doubt is repeated before anything else is deployed', () => {
  const goal = goalOf('nodes', ['time <= 21'], { given: { size: 1 }, verify: 2 });
  const problem = problemOf({ nodes: { to: 6 }, size: [1, 2, 4, 8] }, 20, { goal });
  const { samples } = simulate(
    problem,
    measuring(({ nodes, size }) => (60 * size) / nodes, { noise: 0.03 }),
  );
  const firstOutside = samples.findIndex(({ configuration }) => configuration.size !== 1);
  expect(samples.slice(0, firstOutside).map(({ purpose }) => purpose)).toContain('verify');
  expect(samples).toHaveLength(20);
});

describe('rules for what fails, learned from 50 samples of 60 settings', () => {
  const random = new Random(1);
  const columns = Array.from({ length: 60 }, (_, axis) => ({ kind: 'number', axis }));
  const draw = (count) => Array.from({ length: count }, () => columns.map(() => random.uniform()));
  const [rows, unseen] = [draw(50), draw(200)];
  const chancesBy = (fails) => unseen.map(learnFailureRules(columns, rows, rows.map(fails), new Random(2)));

  test.each([
    ['either of two', (row) => row[3] > 0.7 || row[40] < 0.3],
    ['two together', (row) => row[3] > 0.4 && row[40] < 0.6],
  ])('tell unseen configurations apart when %s decide', (_, fails) => {
    const right = chancesBy(fails).filter((chance, at) => chance < 0.5 === fails(unseen[at]));
    expect(right.length).toBeGreaterThan(175);
  });

  test('rule out little when failures come at random', () => {
    expect(chancesBy(() => random.uniform() < 0.2).filter((chance) => chance < 0.3).length).toBeLessThan(20);
  });
});
