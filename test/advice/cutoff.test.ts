import { once } from 'node:events';
import { explore } from '../../client/explore';
import { cutoffFor, withoutStaleCutoffs } from '../../shared/advice/cutoff';
import { predict } from '../../shared/advice/predict';
import { parseTable } from '../../shared/formats/table';
import { samplesCsv } from '../../shared/formats/tables/samples-csv';
import { conclude } from '../../shared/loop/conclude';
import { planRound } from '../../shared/loop/plan-round';
import { fitModel } from '../../shared/models/fit-model';
import { parseModel } from '../../shared/models/model-file';
import { predictorOf } from '../../shared/models/predictor';
import { SamplingRound } from '../../shared/sampling/sampling-round';
import { boundAfter, hasLost, stopSeconds } from '../../shared/study/cutoff';
import { parseProblem } from '../../shared/study/file/parse';

const studyOf = (goal = {}, keys = {}) =>
  parseProblem({
    space: { nodes: [1, 2, 4], size: [1, 10] },
    metrics: ['wall_s', 'bytes'],
    cost: 'nodes',
    budget: 6,
    goal: { ...(!goal.maximize && { minimize: 'wall_s' }), cutoff: 3, ...goal },
    ...keys,
  });
const ran = (configuration, wall_s, more = {}) => ({
  ...{ configuration, purpose: 'explore', round: 1, status: 'ok', metrics: { wall_s, bytes: 5 }, repeats: {} },
  ...more,
});
const cut = (configuration, timeoutSeconds, more = {}) =>
  ran(configuration, 0, { status: 'cutoff', metrics: {}, timeoutSeconds, ...more });
const at = (nodes, size = 1) => ({ nodes, size });
const tieOf = (study, samples, configuration, purpose = 'explore') =>
  cutoffFor(study, samples, { configuration, purpose })?.tieSeconds;

describe('the key', () => {
  test.each([
    { minimize: 'bytes' },
    { maximize: 'wall_s' },
    { minimize: 'wall_s * bytes' },
    { minimize: 'wall_s - 5' },
  ])('is refused for %j', (goal) =>
    expect(() => studyOf(goal)).toThrow(/goal.cutoff: needs a goal about the run's time/),
  );

  test.each([1, 0.5, '3x', true])('is refused as %j', (cutoff) => {
    expect(() => studyOf({ cutoff })).toThrow(/goal.cutoff: must be/);
  });

  test('is absent from a study that does not use it', () => {
    expect(studyOf({ cutoff: undefined }).goal).not.toHaveProperty('cutoff');
  });
});

describe('what a deployment is held against', () => {
  const samples = [ran(at(1), 20), ran(at(2), 10)];

  test.each([
    [{ minimize: 'wall_s' }, 10],
    [{ minimize: 'cost * wall_s / 3600' }, 5],
    [{ maximize: 'size / wall_s' }, 100],
  ])('for %j it is the time that would equal the best', (goal, seconds) => {
    expect(tieOf(studyOf(goal), samples, at(4, 10))).toBeCloseTo(seconds);
  });

  test('only what meets the requirements and has the given values sets it, and only a rival is held to it', () => {
    expect(tieOf(studyOf({ require: 'nodes != 2' }), samples, at(4))).toBe(20);
    expect(tieOf(studyOf({ require: 'bytes < 1' }), samples, at(4))).toBeUndefined();
    const given = studyOf({ given: { size: 10 } });
    const withLarge = [...samples, ran(at(1, 10), 200)];
    expect([tieOf(given, withLarge, at(4, 10)), tieOf(given, withLarge, at(4))]).toEqual([200, undefined]);
  });

  test('what the user included, controls and their pairs are measured in full', () => {
    const withBaseline = studyOf({}, { baseline: at(1), budget: 12 });
    const ties = ['explore', 'include', 'control', 'verify'].map((each) => tieOf(withBaseline, samples, at(4), each));
    expect(ties).toEqual([10, undefined, undefined, undefined]);
  });

  test('verifying a contender is never cut off, but deploying a known loser again is', () => {
    expect([at(2), at(1)].map((each) => tieOf(studyOf(), samples, each, 'verify'))).toEqual([undefined, 10]);
  });

  test('a first repeat may start as slowly as that of the best did', () => {
    const cold = [ran(at(2), 10, { repeats: { wall_s: [50, 10, 9] } })];
    const cutoff = cutoffFor(studyOf(), cold, { configuration: at(4), purpose: 'explore' });
    expect([stopSeconds(cutoff, []), stopSeconds(cutoff, [140]), boundAfter(cutoff, [150])]).toEqual([150, 30, 30]);
  });

  test('a reused cutoff holds its configuration back only while it would still lose', () => {
    const reused = [ran(at(1), 10), cut(at(2), 30)].map((sample) => ({ ...sample, purpose: 'reuse' }));
    const goals = [{}, { cutoff: 20 }, { cutoff: undefined }];
    expect(goals.map((goal) => withoutStaleCutoffs(studyOf(goal), reused).length)).toEqual([2, 1, 1]);
  });
});

describe('repeats', () => {
  const cutoff = { factor: 4, tieSeconds: 10, coldStart: 1 };

  test('none is stopped once one has come near the best, or within half a second of it', () => {
    expect([[], [25], [25, 19]].map((runs) => stopSeconds(cutoff, runs))).toEqual([40, 40, Infinity]);
    expect(stopSeconds({ ...cutoff, tieSeconds: 0.01 }, [])).toBe(0.51);
  });

  test.each([
    [[25, 26], false],
    [[25, 26, 27], true],
    [[25, 19, 27, 90], false],
    [[41], true],
    [[25, 25, 25, 25, 25], false],
  ])('after %j of five, skipping the rest is %s', (runs, expected) => {
    expect(hasLost(cutoff, runs, 5)).toBe(expected);
  });
});

describe('the model', () => {
  const study = parseProblem({
    space: { x: { min: 1, max: 12 }, algo: ['quick', 'merge', 'bubble'] },
    goal: { minimize: 'wall_s', cutoff: 3, verify: 0 },
    budget: 25,
  });
  const samples = [1, 3, 5, 7, 9, 11].flatMap((x) => [
    ran({ x, algo: 'quick' }, 0, { metrics: { wall_s: 10 + x / 10 } }),
    ran({ x: x + 1, algo: 'merge' }, 0, { metrics: { wall_s: 10.1 + x / 10 } }),
    cut({ x, algo: 'bubble' }, 30),
  ]);
  const { model, findings } = conclude(study, samples);

  test('it learns that the place is slow, and not that it fails', () => {
    const asked = [
      { x: 5, algo: 'bubble' },
      { x: 6, algo: 'bubble' },
      { x: 6, algo: 'quick' },
    ];
    const [stopped, beside, fast] = predict(parseModel(JSON.stringify(model), 'model.json'), asked);
    expect(stopped.metrics.wall_s.low).toBeGreaterThanOrEqual(30);
    expect(beside).toMatchObject({ feasibility: 1, isBeyondCutoff: true });
    expect(beside.metrics.wall_s.value).toBeGreaterThan(30);
    expect(fast.metrics.wall_s.value).toBeCloseTo(10.6, 0);
    expect(fast.metrics.wall_s.high).toBeLessThan(13);
    expect(fast).not.toHaveProperty('isBeyondCutoff');
  });

  test('a bound far below the trend does not pull it down, as a value would', () => {
    const line = parseProblem({ space: { x: { min: 1, max: 12 } }, budget: 12 });
    const values = [1, 2, 3, 4, 5, 6, 8, 9].map((x) => ran({ x }, 0, { metrics: { wall_s: 10 * x } }));
    const bounded = predictorOf(fitModel(line, [...values, cut({ x: 7 }, 30)]));
    expect(bounded.smoothed('wall_s', [{ x: 7 }])[0] / 70).toBeCloseTo(1, 1);
  });

  test('the findings show no bound as a value or as a failure', () => {
    expect(findings.counts).toEqual({ ok: 12, cutoff: 6, infeasible: 0, timeout: 0, failed: 0 });
    expect([findings.failureRegions, findings.failureCauses]).toEqual([undefined, undefined]);
    expect(model.fits.wall_s.heldOut.points).toHaveLength(12);
    expect(findings.recommendation.answer.configuration.algo).not.toBe('bubble');
    const { importance, rules } = findings.metrics.wall_s;
    expect(importance[0]).toMatchObject({ dimension: 'algo', effect: 'seen' });
    expect(importance[1].effect).not.toBe('none');
    expect(rules.map(({ text }) => text)).toContain(
      'algo == "bubble": wall_s is at least 30 (cut off) in 6 of 6 configurations tried',
    );
    expect(findings.warnings.map(({ message }) => message)).toEqual([
      expect.stringContaining(
        '6 of 18 configurations were cut off, with wall_s at least 30 s (6 of the 6 where algo == "bubble")',
      ),
    ]);
  });

  test('the search sees the bounds, and looks elsewhere first', () => {
    const { choices } = planRound(study, samples, undefined);
    expect(choices[0].configuration.algo).not.toBe('bubble');
    expect(new SamplingRound(study, samples).observations[0].data.bounds.rows).toHaveLength(6);
  });

  test('a warning says so when the best that set a cutoff did not hold', () => {
    const { warnings } = conclude(study, [ran({ x: 1, algo: 'quick' }, 50), cut({ x: 1, algo: 'merge' }, 3)]).findings;
    expect(warnings.map(({ kind }) => kind)).toContain('cut-off-early');
  });

  test("samples.csv and a user's own table keep the bound", () => {
    const bound = { status: 'cutoff', metrics: {}, timeoutSeconds: 30 };
    expect(parseTable(samplesCsv(study, samples), 'samples.csv').samples[2]).toMatchObject(bound);
    expect(parseTable('x,wall_s,status\n1,10,ok\n2,30,Cut off\n3,11,ok\n', 'own.csv').samples[1]).toMatchObject(bound);
  });
});

describe('explore', () => {
  const study = { space: { x: [1, 2] }, include: [{ x: 1 }], budget: 2, goal: { minimize: 'wall_s', cutoff: 3 } };

  test('it aborts a call that cannot win, also when the best is set while that runs', async () => {
    const measure = ({ x }, { signal }) => x > 1 && once(signal, 'abort');
    const { samples } = await explore({ ...study, parallel: 2 }, measure);
    expect(samples.map(({ status }) => status)).toEqual(['ok', 'cutoff']);
    expect(samples[1].timeoutSeconds).toBeGreaterThanOrEqual(0.5);
  });

  test("it skips a clear loser's remaining repeats, and its warnings advise no command", async () => {
    const calls = [];
    const { samples } = await explore({ ...study, repeats: 5 }, ({ x }) => calls.push(x) && { wall_s: 10 * x });
    expect(calls.join('')).toBe('11111222');
    expect(samples[1]).toMatchObject({ status: 'cutoff', metrics: {}, timeoutSeconds: 20 });
    const { result } = await explore({ space: { x: [1, 2] }, budget: 2 }, () => Promise.reject(new Error('no')));
    expect(result.warnings.length).toBeGreaterThan(0);
    expect(JSON.stringify(result.warnings)).not.toMatch(/sonde |exits 78/);
  });
});
