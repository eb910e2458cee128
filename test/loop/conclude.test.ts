import { conclude, concludeDeployed } from '../../shared/loop/conclude';
import { simulate } from '../../shared/loop/simulate';
import { summarise } from '../../shared/report/text/summary';
import { goalOf, measuring, problemOf, samplesOf } from '../support/problems';

const GRID = { nodes: { to: 24 }, size: [1, 2, 4, 8], idle: ['a', 'b', 'c'] };
const scaling = ({ nodes, size }) => (100 * size) / nodes ** 0.5;

const findingsOf = (problem, measure) => conclude(problem, samplesOf(problem, measure)).findings;
const kindsOf = ({ warnings }) => warnings.map(({ kind }) => kind);
const importantIn = ({ metrics }) =>
  metrics.time.importance.filter(({ share }) => share > 0).map(({ dimension }) => dimension);

function slowing(timeOf) {
  let runs = 0;
  return (configuration) => timeOf(configuration) * 1.01 ** runs++;
}

describe('importance', () => {
  test('is the share of the variance, none for a dimension without effect, and a sound study has no warnings', () => {
    const findings = findingsOf(problemOf(GRID, 40), measuring(scaling, { noise: 0.03 }));
    expect(findings.metrics.time.importance).toEqual([
      { dimension: 'size', share: expect.closeTo(0.78, 1), effect: 'seen' },
      { dimension: 'nodes', share: expect.closeTo(0.22, 1), effect: 'seen' },
      { dimension: 'idle', share: 0, effect: 'none' },
    ]);
    expect(findings.metrics.time.accuracy).toMatch(/typical error is [1-4](\.\d)?%/);
    expect(findings.warnings).toEqual([]);
  });

  test.each([1, 2, 3])('goes to no dimension when there is only noise (seed %i)', (seed) => {
    const findings = findingsOf(
      problemOf(GRID, 30, { seed }),
      measuring(() => 50, { noise: 0.1, seed }),
    );
    expect([importantIn(findings), findings.metrics.time.rules, kindsOf(findings)]).toEqual([[], [], ['noise']]);
  });
});

describe('a machine that slows by 1% a run', () => {
  test.each([0, 0.005, 0.02])('is reported, and no dimension is called important (noise %d)', (noise) => {
    const problem = problemOf(GRID, 30);
    const { findings } = conclude(
      problem,
      simulate(
        problem,
        measuring(
          slowing(() => 50),
          { noise },
        ),
      ).samples,
    );
    expect(importantIn(findings)).toEqual([]);
    expect(findings.warnings[0]).toEqual({ kind: 'drift', message: expect.stringMatching(/^time rose by about 3\d%/) });
  });

  test('is told apart from real effects', () => {
    const findings = findingsOf(problemOf(GRID, 40), measuring(slowing(scaling), { noise: 0.01 }));
    expect([importantIn(findings), kindsOf(findings)]).toEqual([['size', 'nodes'], ['drift']]);
  });

  test('is not imagined when the configurations merely come in ascending order', () => {
    const problem = problemOf(GRID, 40);
    const samples = samplesOf(problem, measuring(scaling, { noise: 0.03 }));
    const { findings } = conclude(
      problem,
      samples.toSorted((left, right) => scaling(left.configuration) - scaling(right.configuration)),
    );
    expect(kindsOf(findings)).toEqual([]);
  });
});

test('the rules find where more nodes stop helping', () => {
  const problem = problemOf({ nodes: { to: 24 }, idle: [1, 2] }, 48);
  const { rules } = findingsOf(
    problem,
    measuring(({ nodes }) => 480 / Math.min(nodes, 12), { noise: 0.01 }),
  ).metrics.time;
  expect(rules.map(({ text }) => text)).toEqual([
    expect.stringMatching(/^nodes <= 1[12]: time is .*falls with nodes \(-9\d%\)$/),
    expect.stringMatching(/^nodes > 1[12]: time is flat, about (39|40)/),
  ]);
  expect(rules[0].share + rules[1].share).toBeCloseTo(1);
});

test('the Pareto front has the best configuration at each cost, and none that is dearer for nothing', () => {
  const problem = problemOf({ nodes: [1, 2, 4, 8, 16], codec: ['slow', 'fast'] }, 10, { cost: '0.5 * nodes' });
  const { pareto } = findingsOf(
    problem,
    measuring(({ nodes, codec }) => (codec === 'fast' ? 50 : 100) * (1 / nodes + nodes / 20)),
  );
  expect(pareto.points.map(({ cost, configuration }) => [cost, configuration.codec])).toEqual([
    [0.5, 'fast'],
    [1, 'fast'],
    [2, 'fast'],
  ]);
});

describe('a warning', () => {
  test('names a wild sample', () => {
    const problem = problemOf(GRID, 50);
    const [first, ...rest] = samplesOf(problem, measuring(scaling, { noise: 0.02 }));
    const { findings } = conclude(problem, [{ ...first, metrics: { time: 2 } }, ...rest]);
    expect(findings.warnings).toEqual([
      { kind: 'wild-samples', message: expect.stringContaining('gave 2, not about') },
    ]);
  });

  test('tells of repeats that disagree', () => {
    const problem = problemOf(GRID, 20);
    const samples = samplesOf(problem, measuring(scaling)).map((sample) => ({
      ...sample,
      repeats: { time: [0.7, 1, 1.3].map((factor) => factor * sample.metrics.time) },
    }));
    expect(kindsOf(conclude(problem, samples).findings)).toContain('noise');
  });

  test('tells of too small a budget, but not when the whole space was measured', () => {
    expect(kindsOf(findingsOf(problemOf(GRID, 4), measuring(scaling)))).toEqual(['small-budget']);
    expect(kindsOf(findingsOf(problemOf({ nodes: [1, 2], size: [1, 2] }, 4), measuring(scaling)))).toEqual([]);
  });

  test('counts failures and timeouts, and quotes the first failure', () => {
    const measure = measuring(({ nodes }) => ['failed', 'timeout', 'infeasible'][nodes - 1] ?? nodes, {
      failure: { message: 'run exited 1\nout of memory' },
    });
    const findings = findingsOf(problemOf({ nodes: { to: 12 } }, 12), measure);
    expect(findings.counts).toEqual({ ok: 9, failed: 1, timeout: 1, infeasible: 1 });
    expect(kindsOf(findings)).toEqual(['failures', 'timeouts']);
    expect(findings.warnings[0].message).toMatch(
      /^1 of 12 deployments failed.*nodes=1: run exited 1: "out of memory"\./,
    );
  });
});

test.each([
  ['no sample', 0, scaling, 'no-model'],
  ['only failures', 5, () => 'failed', 'no-model'],
  ['one sample', 1, scaling, 'small-budget'],
  ['a constant metric', 12, () => 7, 'constant-metric'],
  ['only zeros', 12, () => 0, 'constant-metric'],
  ['zero and negative values', 24, ({ nodes }) => 12 - nodes, undefined],
])('%s: the findings hold only finite numbers', (_, budget, timeOf, warning) => {
  const findings = findingsOf(
    problemOf(GRID, budget, { cost: 'nodes', goal: goalOf('cost', ['time <= 10']) }),
    measuring(timeOf),
  );
  JSON.stringify(findings, (_key, value) => {
    if (typeof value === 'number') expect(Number.isFinite(value)).toBe(true);
    return value;
  });
  expect(summarise(findings) + JSON.stringify(findings)).not.toMatch(/NaN|undefined|Infinity/);
  if (warning) expect(kindsOf(findings)).toContain(warning);
});

test('a rule says that a dimension has stopped mattering, though another still does', () => {
  const problem = problemOf({ nodes: { to: 24 }, size: [1, 2] }, 48);
  const { rules } = findingsOf(
    problem,
    measuring(({ nodes, size }) => (480 * size) / Math.min(nodes, 12)),
  ).metrics.time;
  expect(rules.at(-1).text).toMatch(/^nodes > 1[12]: time is .*, is flat in nodes, rises with size \(\+100%\)$/);
});

test('only a study that Sonde deployed is told which commands help', () => {
  const problem = problemOf(GRID, 4);
  const failed = samplesOf(problem, measuring(scaling)).map((sample) => ({ ...sample, status: 'failed', metrics: {} }));
  const warningsBy = (concluding) => JSON.stringify(concluding(problem, failed).findings.warnings);
  expect(warningsBy(concludeDeployed)).toMatch(/sonde deploy.*exits 78/);
  expect(warningsBy(conclude)).not.toMatch(/sonde |exits 78/);
});
