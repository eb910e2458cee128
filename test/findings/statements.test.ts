import { ModelledSpace } from '../../shared/advice/modelled-space';
import { predict } from '../../shared/advice/predict';
import { recommend } from '../../shared/advice/recommend';
import { failureRegionsOf } from '../../shared/findings/failure-regions';
import { examineMetric } from '../../shared/findings/metric-findings';
import { parseTable } from '../../shared/formats/table';
import { conclude } from '../../shared/loop/conclude';
import { problemOfTable } from '../../shared/loop/simulate';
import { fitModel } from '../../shared/models/fit-model';
import { beliefOf } from '../../shared/models/model';
import { predictorOf } from '../../shared/models/predictor';
import { Random } from '../../shared/numerics/random';
import { gridOf } from '../../shared/report/page/view/grid';
import { Slice } from '../../shared/report/page/view/slice';
import { TableRows } from '../../shared/report/page/view/table-rows';
import { summarise } from '../../shared/report/text/summary';
import { goalOf, measuring, problemOf, samplesOf, spaceOf } from '../support/problems';

const sampleAt = (configuration, outcome, purpose = 'explore') => ({
  configuration,
  purpose,
  round: 1,
  ...measuring(() => outcome)(configuration),
});
const effectsOf = ({ metrics }) =>
  Object.fromEntries(metrics.time.importance.map(({ dimension, effect }) => [dimension, effect]));
const kindsOf = ({ warnings }) => warnings.map(({ kind }) => kind);
const flags = (count) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`f${at}`, [false, true]]));

describe('"no effect"', () => {
  test('is not said of 20 flags after 24 samples, and no inert one gets a large effect', () => {
    const problem = problemOf(flags(20), 24);
    const timeOf = ({ f0, f1, f2 }) => (f0 ? 20 : 80) * (f0 && f1 && f2 ? 0.5 : 1);
    const { findings } = conclude(problem, samplesOf(problem, measuring(timeOf, { noise: 0.15 })));
    const { f0, f1: _f1, f2: _f2, ...inert } = effectsOf(findings);
    expect(f0).toBe('seen');
    expect(new Set(Object.values(inert))).toEqual(new Set(['unknown']));
    expect(summarise(findings)).toMatch(/Unknown .*f19 \(too few samples to tell, so left out of the shares\)/);
    expect(summarise(findings)).not.toContain('No effect');
  });

  test('is said of an idle dimension that was tried, but not of one with a value that never ran', () => {
    const problem = problemOf({ nodes: { to: 12 }, idle: [1, 2, 3], disk: ['a', 'b', 'c'] }, 45);
    const measure = measuring(({ nodes }) => 100 / nodes, { noise: 0.02 });
    const samples = samplesOf(problem, measure).filter(({ configuration }) => configuration.disk !== 'c');
    const { findings } = conclude(problem, samples);
    expect(effectsOf(findings)).toEqual({ nodes: 'seen', idle: 'none', disk: 'unknown' });
    expect(summarise(findings)).toMatch(/No effect +idle/);
  });

  test('is not said of a dimension that only ever moved with another', () => {
    const problem = problemOf({ nodes: { to: 16 }, cores: { to: 16 } }, 16);
    const samples = Array.from({ length: 16 }, (_, at) => sampleAt({ nodes: at + 1, cores: at + 1 }, 100 / (at + 1)));
    expect(Object.values(effectsOf(conclude(problem, samples).findings))).not.toContain('none');
  });
});

test('a dimension that repeated deployments show to matter is seen, though the model has too few to check', () => {
  const turns = [100, 40, 103, 41, 98, 39].map((time, at) => sampleAt({ f0: at % 2 === 1, f1: false }, time));
  const { findings } = conclude(problemOf(flags(2), 7), [...turns, sampleAt({ f0: true, f1: true }, 45)]);
  expect(effectsOf(findings)).toEqual({ f0: 'seen', f1: 'unknown' });
});

describe('where "batch" needs "lazy", and each saves time', () => {
  const timeOf = ({ lazy, batch, size }) => (batch ? 30 : lazy ? 60 : 120) * size ** 0.2;
  const rows = ['false,false', 'true,false', 'true,true'].flatMap((pair) =>
    [1, 2, 3, 4, 5, 6, 7, 8].map((size) => {
      const [lazy, batch] = pair.split(',').map((word) => word === 'true');
      return `${pair},${size},${timeOf({ lazy, batch, size })}`;
    }),
  );
  const table = parseTable(['lazy,batch,size,time', ...rows].join('\n'), 'runs.csv');
  const problem = problemOfTable('runs', table);

  test('the rules do not go by what the model guesses of batch without lazy', () => {
    const model = fitModel(problem, table.samples);
    const honest = predictorOf(model);
    const smoothed = (metric, configurations) =>
      honest.smoothed(metric, configurations).map((value, at) => {
        const { lazy, batch } = configurations[at];
        return batch && !lazy ? 1e-6 : value;
      });
    const explain = (predictor) =>
      examineMetric(problem, new ModelledSpace(model, predictor), table.metrics[0]).findings;
    const { rules, importance } = explain({ ...honest, smoothed });
    expect(explain(honest)).toMatchObject({ rules, importance });
    expect(rules.map(({ text }) => text).join()).toContain('is lowest at lazy=true (-50%)');
  });

  test('the map shows only rows of the table', () => {
    const { dimensions, points } = table.space;
    const [lazy, batch, size] = dimensions;
    const subject = {
      predictor: { smoothed: (_, each) => each.map(timeOf), feasibility: (each) => each.map(() => 1) },
      metric: 'time',
      rules: [],
      samples: [],
      tableRows: new TableRows(dimensions, points),
    };
    const start = Slice.at(table, { lazy: true, batch: true, size: 1 });
    expect(gridOf(subject, start, [lazy, batch]).cells.map(({ value }) => value)).toEqual([120, 60, undefined, 30]);
    expect(gridOf(subject, start, [lazy, size]).cells[0]).toMatchObject({ value: 120, standIn: { batch: false } });
  });

  test('a reused sample from outside the space is not the best', () => {
    const narrow = problemOf({ size: [2, 3, 4] }, 3);
    const samples = [1, 2, 3, 4].map((size) => sampleAt({ size }, size, size === 1 ? 'reuse' : 'explore'));
    expect(conclude(narrow, samples).findings.metrics.time.best.measured.configuration).toEqual({ size: 2 });
  });
});

test('past a knee the metric is flat, and the knee is a cliff and no wild sample', () => {
  const loads = [1, 4, 7, 9, 10, 11, 12, 13, 16, 24, 40, 64];
  const samples = loads.map((load) => sampleAt({ load }, load < 12 ? 1 / (1 - load / 12) : 500));
  const { findings } = conclude(problemOf({ load: { to: 64 } }, 12), samples);
  expect(findings.metrics.time.rules.at(-1)).toMatchObject({
    text: expect.stringMatching(/^load > 1[12]: time is flat, about 500$/),
    trends: [],
  });
  expect(kindsOf(findings)).not.toContain('wild-samples');
  expect(findings.warnings).toContainEqual({
    kind: 'cliff',
    message: expect.stringContaining('from 12 at load=11 to 500 at load=12'),
  });
});

test('a jump that repeated deployments also make is no cliff', () => {
  const levels = Array.from({ length: 20 }, (_, index) => sampleAt({ level: index + 1 }, 0.3 + index / 100));
  const hasCliff = (repeats) => {
    const samples = [...levels, ...repeats.map((time) => sampleAt({ level: 21 }, time))];
    return kindsOf(conclude(problemOf({ level: { to: 21 } }, 30), samples).findings).includes('cliff');
  };
  expect([hasCliff([1.15, 1.1, 1.12]), hasCliff([1.15, 1.1, 0.46, 0.6, 0.5])]).toEqual([true, false]);
});

describe('a noisy machine that halves its speed', () => {
  const problem = problemOf({ level: { to: 9 }, ...flags(4) }, 20);
  const findingsWith = (slowdownAt) => {
    let run = 0;
    const measure = measuring(({ level }) => 1.25 ** level * slowdownAt(run++), { noise: 0.35 });
    return conclude(problem, samplesOf(problem, measure)).findings;
  };

  test('is suspected of drift, and is not told to raise the budget', () => {
    const findings = findingsWith((run) => (run < 8 ? 1 : 2));
    expect(kindsOf(findings)[0]).toMatch(/drift$/);
    expect(JSON.stringify(findings.warnings)).not.toContain('Raise the budget');
  });

  test('is told so when it keeps its speed', () => {
    expect(kindsOf(findingsWith(() => 1))).toEqual(['small-budget']);
  });
});

describe('deployments that do not run', () => {
  const dimensions = { threads: { to: 8 }, heap: [1, 2, 4, 8], store: ['disk', 'ram', 'net'], page: [1, 2, 3] };
  const outcomeOf = ({ threads, heap, store }) =>
    store === 'ram' && heap <= 2
      ? 'infeasible'
      : threads >= 7
        ? 'failed'
        : (100 / threads) * (store === 'ram' ? 0.5 : 1);
  const problem = problemOf(dimensions, 40, { goal: goalOf('heap', ['time <= 14']) });
  const samples = samplesOf(problem, measuring(outcomeOf));

  test('are placed, each kind by itself', () => {
    expect(
      failureRegionsOf(problem.space, samples)
        .map(({ status, conditions }) => [status, conditions])
        .sort(),
    ).toEqual([
      ['failed', ['threads >= 7']],
      ['infeasible', ['heap <= 2', 'store == "ram"']],
    ]);
  });

  test('are placed by two flags among twenty', () => {
    const wide = problemOf(flags(20), 25);
    const measure = measuring(({ f3, f11 }) => (f3 && !f11 ? 'failed' : 1));
    const [{ text }] = failureRegionsOf(wide.space, samplesOf(wide, measure));
    expect(text).toMatch(/^fails where f3 and not f11 \((\d) of \1 configurations tried\)$/);
  });

  test('are said only to fail often there, when others fail elsewhere', () => {
    const flaky = samples.map((each, at) => (at % 20 === 0 ? sampleAt(each.configuration, 'failed') : each));
    const texts = failureRegionsOf(problem.space, flaky).map(({ text }) => text);
    expect(texts).toContainEqual(expect.stringMatching(/^often fails where threads >= 7/));
  });

  test('are seldom placed when they fail at random', () => {
    const placed = Array.from({ length: 20 }, (_, seed) => {
      const [wide, random] = [problemOf(flags(8), 25, { seed }), new Random(seed, 'flaky')];
      const measure = measuring(() => (random.uniform() < 0.2 ? 'failed' : 1));
      return failureRegionsOf(wide.space, samplesOf(wide, measure));
    });
    expect(placed.filter(Boolean).length).toBeLessThanOrEqual(2);
  });

  test('leave about even odds midway between the last that failed and the first that ran', () => {
    const line = [1, 4, 7, 10, 14, 15, 16, 20, 25, 30, 35, 40].map((mb) => sampleAt({ mb }, mb <= 10 ? 'failed' : 1));
    const [midway, beyond] = predictorOf(fitModel(problemOf({ mb: { to: 40 } }, 12), line)).feasibility([
      { mb: 12 },
      { mb: 22 },
    ]);
    expect([midway, beyond]).toEqual([expect.closeTo(0.5, 0.5), expect.closeTo(1, 0.8)]);
  });

  test('give the rest of their corner a low chance, and none of it is offered', () => {
    const model = fitModel(problem, samples);
    const corner = [1, 2, 3, 4, 5, 6].flatMap((threads) =>
      [1, 2, 3].map((page) => ({ threads, heap: 1, store: 'ram', page })),
    );
    expect(Math.max(...predictorOf(model).feasibility(corner))).toBeLessThan(0.5);
    const { answer, promising, alternatives } = recommend(model, predictorOf(model), problem.goal);
    for (const { configuration } of [answer, promising ?? [], alternatives].flat()) {
      expect(outcomeOf(configuration)).toEqual(expect.any(Number));
    }
  });
});

describe('a study with a limit, whose answer was deployed three times', () => {
  const problem = problemOf({ nodes: { to: 10 } }, 14, {
    cost: 'nodes',
    goal: goalOf('time', ['nodes <= 9', 'time <= 12'], { verify: 3 }),
  });
  const explored = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((nodes) =>
    sampleAt({ nodes }, (100 / nodes) * (nodes % 2 ? 0.9 : 1.1)),
  );
  const checks = [sampleAt({ nodes: 9 }, 10.1, 'verify'), sampleAt({ nodes: 9 }, 9.9, 'verify')];

  test('gives that configuration one interval, wherever it appears', () => {
    const narrow = { ...problem, space: spaceOf({ nodes: { to: 9 } }) };
    const { model, findings } = conclude(narrow, [...explored, ...checks]);
    const { low, high } = findings.recommendation.answer.metrics.time;
    const [prediction] = predict(model, [{ nodes: 9 }]);
    for (const other of [
      findings.metrics.time.best.predicted,
      findings.pareto.points.at(-1),
      prediction.metrics.time,
    ]) {
      expect(other).toMatchObject({ low, high });
    }
    expect(high).toBeLessThan(12);
    expect(summarise(findings)).toMatch(/Recommended: nodes=9 \(time estimated at [\d.]+, verified\)/);
    expect(summarise(findings)).toMatch(/Best estimate .* at nodes=9 \(verified\)/);
  });

  test('does not call verified what missed a requirement', () => {
    const { findings } = conclude(problem, [...explored, ...checks, sampleAt({ nodes: 10 }, 8, 'verify')]);
    expect(findings.metrics.time.best.verified).toEqual({ configuration: { nodes: 9 }, value: 10 });
    expect(findings.pareto.points.at(-1)).toMatchObject({ configuration: { nodes: 10 }, evidence: 'measured' });
  });
});

test.each([
  [0.02, 'verified'],
  [0.3, 'predicted'],
])('a gain of %d by the model, in noise of 3%%, gives an answer that is %s', (gain, evidence) => {
  const problem = problemOf({ nodes: { to: 5 } }, 5);
  const samples = [sampleAt({ nodes: 1 }, 100), sampleAt({ nodes: 5 }, 100), sampleAt({ nodes: 5 }, 100, 'verify')];
  const believe = (_, configurations) =>
    configurations.map(({ nodes }) => beliefOf('log', Math.log(nodes === 3 ? 100 * (1 - gain) : 100), 0.03, 0.03));
  const predictor = { believe, feasibility: (configurations) => configurations.map(() => 1) };
  expect(recommend(fitModel(problem, samples), predictor, goalOf('time')).answer.evidence).toBe(evidence);
});
