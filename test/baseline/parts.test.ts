import { bestSoFar, Criteria } from '../../shared/advice/criteria';
import { seriesOf } from '../../shared/advice/sample-groups';
import { withoutDrift } from '../../shared/baseline/drift';
import { rejectionOf, verdictOn } from '../../shared/baseline/pairs';
import { describeGain } from '../../shared/baseline/wording';
import { Random } from '../../shared/numerics/random';
import { goalOf, problemOf } from '../support/problems';

const problem = problemOf({ level: { to: 9 } }, 20, { baseline: { level: 1 } });
const sample = (purpose, level, time) => ({
  configuration: { level },
  purpose,
  round: 1,
  status: time === undefined ? 'failed' : 'ok',
  metrics: time === undefined ? {} : { time },
  repeats: {},
});
const control = (time) => sample('control', 1, time);
const pairs = (times, level = 2) => times.flatMap((time) => [control(100), sample('verify', level, time)]);

describe('drift', () => {
  const spaced = (times) => times.flatMap((time) => [control(time), ...Array(4).fill(sample('explore', 2, 50))]);
  const kindsIn = (samples) => withoutDrift(problem, samples).warnings.map(({ kind }) => kind);

  test('is seldom seen in noise alone, and then nothing is changed', () => {
    const random = new Random(1);
    const studies = Array.from({ length: 200 }, () =>
      spaced(Array.from({ length: 8 }, () => 100 + 8 * random.normal())),
    );
    const steady = studies.filter((samples) => !kindsIn(samples).includes('drift'));
    expect(steady.length).toBeGreaterThan(185);
    for (const samples of steady) expect(withoutDrift(problem, samples).samples).toBe(samples);
  });

  test('two controls that disagree are a warning, but no proof', () => {
    expect(kindsIn(spaced([100, 200]))).toEqual(['noise']);
  });

  test.each([[[5, 5, 5, 5]], [[0, 0, 1, 2, 3]], [[-2, -1, 1, 2, 3]]])(
    'is not looked for in the controls %j',
    (times) => {
      expect(kindsIn(spaced(times))).toEqual([]);
    },
  );

  test('reused samples are brought to this machine only if the baseline is among them', () => {
    const own = spaced([100, 101, 99, 100]);
    const earlier = sample('reuse', 3, 10);
    const [moved] = withoutDrift(problem, [earlier, sample('reuse', 1, 50), ...own]).samples;
    expect(moved.metrics.time).toBeCloseTo(20, 0);
    const [kept] = withoutDrift(problem, [earlier, ...spaced([100, 101, 100, 200, 201, 200])]).samples;
    expect(kept).toMatchObject({ metrics: { time: 10 }, asMeasured: { time: 10 } });
  });
});

describe('pairs', () => {
  const criteria = new Criteria(goalOf('time', ['time <= 1.5 * baseline.time']), undefined);

  test('pairs that agree by luck are no gain when the controls scatter by more', () => {
    const samples = [...[100, 70, 120, 85, 130, 90].map(control), ...pairs([85, 86, 84])];
    expect(verdictOn(criteria, seriesOf(samples)[0], samples)).toBe('inconclusive');
  });

  test('a series ends with its challenger, or when the study explores again', () => {
    const samples = [
      control(1),
      ...pairs([1, 1]),
      ...pairs([1], 3),
      sample('explore', 4, 1),
      ...pairs([1], 3),
      control(1),
    ];
    const summary = seriesOf(samples).map(({ configuration, pairs, isOpen }) => [
      configuration.level,
      pairs.length,
      isOpen,
    ]);
    expect(summary).toEqual([
      [2, 2, false],
      [3, 1, false],
      [3, 1, true],
    ]);
  });

  test.each([
    [[50, 51, 49], 'better', undefined],
    [[50, 51], 'inconclusive', undefined],
    [[80, 110, 95], 'inconclusive', undefined],
    [[100, 101, 99.5], 'same', undefined],
    [[120, 121, 119], 'worse', 'worse'],
    [[160, 300, 200], 'same', 'missed'],
    [[50, undefined], 'inconclusive', 'failed'],
  ])('%j against 100 is %s', (times, verdict, reason) => {
    const samples = pairs(times);
    const [series] = seriesOf(samples);
    expect([verdictOn(criteria, series, samples), rejectionOf(criteria, series, samples)?.reason]).toEqual([
      verdict,
      reason,
    ]);
  });

  test.each([
    [[170, 180, 190], "1.8× today's rps (90%: 1.6 to 2.0)"],
    [[101, 101.4, 101.8], "1.014× today's rps (90%: 1.007 to 1.021)"],
    [[0, 10, 20], "a change of -90 in today's rps (90%: -107 to -73.1)"],
  ])('%j against 100 reads "%s"', (afters, text) => {
    expect(
      describeGain(
        'rps',
        afters.map((after) => ({ before: 100, after })),
      ),
    ).toBe(text);
  });
});

test('nothing is the best so far by a goal that names a baseline which has not run', () => {
  const relative = { ...problem, goal: goalOf('level', ['time <= baseline.time']) };
  expect(bestSoFar(relative, [control(undefined), sample('explore', 2, 5)])).toBeUndefined();
  expect(bestSoFar(relative, [control(10), sample('explore', 2, 5)]).configuration).toEqual({ level: 1 });
});
