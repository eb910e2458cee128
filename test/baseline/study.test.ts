import { advise } from '../../shared/baseline/advise';
import { conclude } from '../../shared/loop/conclude';
import { planRound } from '../../shared/loop/plan-round';
import { simulate } from '../../shared/loop/simulate';
import { parseModel } from '../../shared/models/model-file';
import { predictorOf } from '../../shared/models/predictor';
import { goalOf, measuring, problemOf } from '../support/problems';

const SPACE = { nodes: [1, 2, 4, 8], label: ['red', 'blue'] };
const TODAY = { nodes: 2, label: 'red' };
const timeOf = ({ nodes }) => 80 / nodes;
const purposes = (samples) => samples.map(({ purpose }) => purpose[0]).join('');

function run(budget, measure, rest = {}) {
  const problem = problemOf(SPACE, budget, { baseline: TODAY, ...rest });
  const { samples, stop } = simulate(problem, measure);
  return { problem, samples, stop, ...conclude(problem, samples) };
}

describe('a study on a machine that loses half its speed', () => {
  let deployed = 0;
  const { problem, samples, model, findings } = run(
    15,
    measuring((each) => timeOf(each) * 2 ** (deployed++ / 14)),
  );

  test('measures the baseline first, again as it goes, and in turns with the challenger', () => {
    expect(purposes(samples)).toMatch(/^ceeeeceee(cvvccv|vccvvc)$/);
    for (const { purpose, configuration } of samples) if (purpose === 'control') expect(configuration).toEqual(TODAY);
  });

  test('gives the true gain, and leaves the inert setting alone', () => {
    const { verdict, changes, metrics, text } = findings.baseline;
    expect([verdict, changes]).toEqual(['better', { nodes: 8 }]);
    expect(metrics.time.low).toBeLessThan(-0.75);
    expect(metrics.time.high).toBeGreaterThan(-0.75);
    expect(text).toMatch(/^0\.25× today's time \(90%: 0\.2\d to 0\.2\d\), by changing 1 of 2 settings: nodes=8\.$/);
    expect(findings.recommendation.answer.configuration).toEqual({ nodes: 8, label: 'red' });
  });

  test('takes the drift out of the model, and keeps what was measured', () => {
    expect(findings.warnings.map(({ kind }) => kind)).toEqual(['drift']);
    const paces = model.samples.map(({ configuration, metrics }) => metrics.time / timeOf(configuration));
    expect(Math.max(...paces) / Math.min(...paces)).toBeLessThan(1.06);
    expect(model.samples.map(({ asMeasured }) => asMeasured)).toEqual(samples.map(({ metrics }) => metrics));
    expect(samples[0].metrics.time).toBe(40);
  });

  test('its model file gives the same answer, and answers new goals that name the baseline', () => {
    const read = parseModel(JSON.stringify(model), 'model.json');
    const ask = (goal) => advise(read, predictorOf(read), goal);
    expect(ask(read.goal).baseline).toEqual(findings.baseline);
    const { baseline } = ask(goalOf('nodes', ['time <= 0.6 * baseline.time']));
    expect(baseline).toMatchObject({ verdict: 'inconclusive', changes: { nodes: 4 }, metrics: {} });
    expect(baseline.text).toMatch(/^Today's configuration misses time <= 0.6 \* baseline.time\./);
    // Under other facts the baseline is another configuration, so the pairs say nothing.
    expect(ask(goalOf('time', [], { given: { nodes: 8 } })).baseline).toMatchObject({ changes: {} });
  });

  test('a small extension buys more pairs of the same challenger', () => {
    const { choices } = planRound({ ...problem, budget: { deployments: 19 } }, samples, undefined);
    expect(choices).toEqual(
      samples
        .slice(-2)
        .reverse()
        .map(({ configuration, purpose }) => ({ configuration, purpose })),
    );
  });
});

test('a baseline that is the best is kept, and its challenger is stopped once it has lost', () => {
  const { samples, findings } = run(20, measuring(timeOf, { noise: 0.01 }), {
    space: { ...problemOf({ nodes: SPACE.nodes }, 1).space },
    baseline: { nodes: 8 },
  });
  expect(samples).toHaveLength(4 + 6);
  expect(findings.baseline).toMatchObject({ verdict: 'same', changes: {}, challenger: { changes: { nodes: 4 } } });
  expect(findings.baseline.text).toMatch(/^Keep what you have/);
  expect(findings.recommendation.answer.configuration).toEqual({ nodes: 8 });
});

test('the gain comes from fresh pairs, so a lucky sample is no gain', () => {
  let deployed = 0;
  const { findings, samples } = run(
    15,
    measuring(() => (deployed++ === 2 ? 5 : 10)),
  );
  expect(samples.find(({ purpose }) => purpose === 'verify')).toBeDefined();
  expect(findings.baseline).toMatchObject({ verdict: 'same', changes: {} });
});

test('a cost falls as far as a requirement on the baseline allows', () => {
  const goal = goalOf('cost', ['time <= 2.1 * baseline.time'], { verify: 6 });
  const { findings } = run(15, measuring(timeOf), { cost: 'nodes', baseline: { nodes: 8, label: 'blue' }, goal });
  expect(findings.baseline.text).toBe("0.50× today's cost, by changing 1 of 2 settings: nodes=4.");
});

test('a baseline that fails is reported as such, is tried only twice, and gives no gain', () => {
  const { samples, findings } = run(
    12,
    measuring((each) => (each.nodes === 2 ? 'failed' : timeOf(each))),
  );
  expect(samples.filter(({ purpose }) => purpose === 'control')).toHaveLength(2);
  expect(findings.baseline).toMatchObject({
    verdict: 'inconclusive',
    text: expect.stringMatching(/^Today's configuration failed in 2 of 2/),
  });
  expect(findings.baseline.metrics).toEqual({});
  expect(findings.warnings[0].kind).toBe('baseline-failed');
});

test.each([1, 2, 3])('a budget of %i is kept to, and claims nothing', (budget) => {
  const { samples, findings } = run(budget, measuring(timeOf));
  expect(samples).toHaveLength(budget);
  expect(findings.baseline).toMatchObject({ verdict: 'inconclusive', changes: {} });
});

test('controls never crowd out what is included', () => {
  const include = [1, 4, 8].flatMap((nodes) => SPACE.label.map((label) => ({ nodes, label })));
  expect(purposes(simulate(problemOf(SPACE, 7, { baseline: TODAY, include }), measuring(timeOf)).samples)).toBe(
    'ciiiiii',
  );
});

test('a metric that reaches zero gains by a difference', () => {
  const { findings } = run(
    15,
    measuring(({ nodes }) => 8 - nodes),
  );
  expect(findings.baseline.text).toBe("A change of -6 in today's time, by changing 1 of 2 settings: nodes=8.");
});

test('of many settings, only those that matter are changed', () => {
  const names = [...'abcdefgh'];
  const problem = problemOf(Object.fromEntries(names.map((name) => [name, [false, true]])), 26, {
    baseline: Object.fromEntries(names.map((name) => [name, false])),
  });
  const { samples } = simulate(
    problem,
    measuring(({ c, f }) => (c ? 50 : 100) * (f ? 0.7 : 1), { noise: 0.02 }),
  );
  expect(samples.at(-1).purpose === 'verify' ? samples.at(-1).configuration : samples.at(-2).configuration).toEqual({
    ...problem.baseline,
    c: true,
    f: true,
  });
});
