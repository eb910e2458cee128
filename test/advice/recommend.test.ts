import { recommend } from '../../shared/advice/recommend';
import { conclude } from '../../shared/loop/conclude';
import { simulate } from '../../shared/loop/simulate';
import { fitModel } from '../../shared/models/fit-model';
import { predictorOf } from '../../shared/models/predictor';
import { summarise } from '../../shared/report/text/summary';
import { admitGiven } from '../../shared/space/space';
import { checkGoal } from '../../shared/study/check-goal';
import { goalOf, measuring, problemOf, samplesOf, spaceOf } from '../support/problems';

function study(problem, measure) {
  const { samples } = simulate(problem, measure);
  return { samples, ...conclude(problem, samples) };
}

function adviceOn(problem, measure, goal) {
  const model = fitModel(problem, samplesOf(problem, measure));
  return recommend({ ...model, space: admitGiven(model.space, goal.given) }, predictorOf(model), goal);
}

describe('a limit that the cheapest configuration just misses', () => {
  const cpus = { cpus: [1, 2, 4, 8, 16] };
  const p99 = measuring(({ cpus }) => ({ 1: 20.4, 2: 15, 4: 12, 8: 10.4, 16: 10.2 })[cpus]);

  test('rules it out', () => {
    const problem = problemOf(cpus, 8, { cost: 'cpus', goal: goalOf('cost', ['time <= 20'], { verify: 3 }) });
    const { answer } = study(problem, p99).findings.recommendation;
    expect(answer).toMatchObject({ configuration: { cpus: 2 }, evidence: 'verified', cost: 2, unmet: [] });
  });

  test('rules it out even where the smoothed estimate is within the limit', () => {
    const bump = measuring(({ cpus }) => (cpus === 1 ? 20.4 : 19 + 0.5 * (cpus % 2)));
    const { answer } = adviceOn(problemOf({ cpus: { to: 12 } }, 12), bump, goalOf('cpus', ['time <= 20']));
    expect(answer.configuration.cpus).toBeGreaterThan(1);
  });

  test('and all the others too, is said to be met by nothing, with the nearest shown', () => {
    const { findings } = study(problemOf(cpus, 5, { goal: goalOf('cpus', ['time <= 10']) }), p99);
    expect(findings.recommendation.answer).toBeUndefined();
    expect(findings.recommendation.nearest).toMatchObject({ configuration: { cpus: 16 }, unmet: ['time <= 10'] });
    expect(findings.warnings.map(({ kind }) => kind)).toContain('goal-unmet');
    expect(summarise(findings)).toMatch(/Nothing qualifies\.\n {2}Nearest: cpus=16.*\n.*measured 10\.2/);
  });
});

test('one lucky outlier is the best measured, but neither the best predicted nor the best verified', () => {
  const lucky = { nodes: 3, cores: 2 };
  let luckLeft = 1;
  const measure = measuring(
    ({ nodes, cores }) => (nodes === 3 && cores === 2 && luckLeft-- > 0 ? 2 : 10 + 200 / (nodes * cores)),
    { noise: 0.01 },
  );
  const rest = { include: [lucky], goal: goalOf('time', [], { verify: 4 }) };
  const { findings } = study(problemOf({ nodes: { to: 8 }, cores: { to: 6 } }, 30, rest), measure);
  const { measured, predicted, verified } = findings.metrics.time.best;
  expect(measured).toEqual({ configuration: lucky, value: expect.closeTo(2, 0) });
  for (const { configuration } of [predicted, verified, findings.recommendation.answer]) {
    expect(configuration.nodes * configuration.cores).toBeGreaterThanOrEqual(40);
  }
  expect(findings.recommendation.answer.evidence).toBe('verified');
});

test('an answer that fails its verification gives way to the next', () => {
  const seen = new Set();
  const measure = measuring(({ nodes }) =>
    nodes === 5 && seen.size === seen.add(nodes).size ? 'failed' : 100 / nodes,
  );
  const problem = problemOf({ nodes: { to: 8 } }, 12, { goal: goalOf('nodes', ['time <= 23'], { verify: 4 }) });
  const { samples, findings } = study(problem, measure);
  expect(samples[8]).toMatchObject({ configuration: { nodes: 5 }, purpose: 'verify', status: 'failed' });
  expect(findings.recommendation.answer).toMatchObject({ configuration: { nodes: 6 }, evidence: 'verified' });
});

describe('flat latency above 1 GB and a crash below', () => {
  const memory = { memory: Array.from({ length: 64 }, (_, step) => 64 * (step + 1)) };
  const latency = ({ memory }) => (memory < 1024 ? 'failed' : 10);
  const goal = goalOf('memory', ['time <= 20']);

  test.each([1, 2])('recommends nothing smaller than what was verified (seed %i)', (seed) => {
    const problem = problemOf(memory, 18, { seed, goal: { ...goal, verify: 4 } });
    const { samples, findings } = study(problem, measuring(latency, { noise: 0.02, seed }));
    const verified = samples.filter(({ purpose, status }) => purpose === 'verify' && status === 'ok');
    const { configuration } = findings.recommendation.answer;
    expect(verified.map((sample) => sample.configuration)).toContainEqual(configuration);
    expect(configuration.memory).toBeLessThanOrEqual(1280);
  });

  test('recommends nothing smaller than what has run, though no crash was ever seen', () => {
    const problem = problemOf(memory, 20);
    const samples = samplesOf(problem, measuring(latency, { noise: 0.02 })).filter(({ status }) => status === 'ok');
    const model = fitModel(problem, samples);
    const { answer, promising } = recommend(model, predictorOf(model), goal);
    expect(answer.configuration.memory).toBe(Math.min(...samples.map(({ configuration }) => configuration.memory)));
    expect(promising.evidence).toBe('predicted');
  });
});

test.each([1, 2])('what exits 78 for want of memory is never recommended (seed %i)', (seed) => {
  const measure = measuring(({ memory, data }) => (memory < 2 * data ? 'infeasible' : 10 * data));
  const goal = goalOf('cost', [], { given: { data: 6 }, verify: 3 });
  const problem = problemOf({ memory: { to: 24 }, data: { to: 10 } }, 30, { seed, cost: 'memory', goal });
  const { model, findings } = study(problem, measure);
  const offline = [2, 4, 6, 8, 10].map((data) =>
    recommend(model, predictorOf(model), goalOf('cost', [], { given: { data } })),
  );
  const advised = [findings.recommendation, ...offline].flatMap(({ answer, alternatives }) =>
    [answer ?? [], alternatives].flat(),
  );
  for (const { configuration } of [...advised, ...findings.pareto.points]) {
    expect(configuration.memory).toBeGreaterThanOrEqual(2 * configuration.data);
  }
  expect(findings.recommendation.answer.configuration.memory).toBeLessThanOrEqual(14);
});

test('in a billion configurations, the answer is within the limit and close to the cheapest', () => {
  const timeOf = ({ a, b, c }) => 1e6 / (a * b * c) ** 0.5;
  const problem = problemOf({ a: { to: 1000 }, b: { to: 1000 }, c: { to: 1000 } }, 40, { cost: 'a + b + c' });
  const { answer } = adviceOn(problem, measuring(timeOf), goalOf('cost', ['time <= 200']));
  expect(timeOf(answer.configuration)).toBeLessThanOrEqual(200);
  expect(answer.cost).toBeLessThan(1.1 * 3 * 5000 ** (2 / 3));
});

test('a search keeps to constraints and conditional dimensions', () => {
  const dimensions = { a: { to: 400 }, cache: ['on', 'off'], slots: { values: { to: 400 }, when: 'cache == "on"' } };
  const problem = problemOf({}, 40, { space: spaceOf(dimensions, ['a <= 300', 'a + slots <= 500']) });
  const timeOf = measuring(({ a, slots }) => 1000 / a ** 0.5 / (slots ?? 1) ** 0.5);
  const { a, cache, slots } = adviceOn(problem, timeOf, goalOf('time')).answer.configuration;
  expect(cache).toBe('on');
  expect(a + slots).toBeLessThanOrEqual(500);
  expect(a * slots).toBeGreaterThan(0.9 * 250 ** 2);
});

test('a goal may maximize, weigh several metrics, and be given a number between those of the space', () => {
  const metrics = [
    { name: 'time', better: 'lower' },
    { name: 'tps', better: 'higher' },
  ];
  const problem = problemOf({ threads: { to: 10 }, rate: [100, 200, 400] }, 30, { metrics });
  const measure = measuring(({ threads, rate }) => ({ time: (threads * rate) / 100, tps: 50 * threads }));
  const goal = goalOf('tps', ['time <= 20', 'tps >= 0.5 * rate'], { direction: 'maximize', given: { rate: 300 } });
  expect(adviceOn(problem, measure, goal).answer.configuration).toEqual({ threads: 6, rate: 300 });
});

test('every fault of a goal is named, with its place', () => {
  const goal = goalOf('cost', ['time <= 20', 'tme < 3', 'time + 1'], { given: { nodes: 3, node: 1 } });
  expect(checkGoal(goal, problemOf({ nodes: [1, 2, 4] }, 1))).toEqual([
    { path: ['minimize'], message: expect.stringContaining('no hourly cost') },
    { path: ['require', 1], message: expect.stringContaining('Did you mean "time"?') },
    { path: ['require', 2], message: expect.stringContaining('a condition') },
    { path: ['given', 'nodes'], message: '"nodes" is never 3. Its values are 1, 2, 4.' },
    { path: ['given', 'node'], message: expect.stringContaining('Did you mean "nodes"?') },
  ]);
});
