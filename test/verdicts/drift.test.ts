import { fitModel } from '../../shared/models/fit-model';
import { median } from '../../shared/numerics/statistics';
import { describeComparison } from '../../shared/report/text/comparison';
import { compareModels } from '../../shared/verdicts/finished/compare';
import { problemOf } from '../support/problems';

/** Its repeats scatter by about 10%, unless `step` says otherwise. */
function studyOf(factor, { levels = [1, 6], repeats = 20, step = 0.03, unit } = {}) {
  const samples = levels.map((level) => {
    const time = Array.from(
      { length: repeats },
      (_, run) => factor * (100 + 10 * level) * (1 + step * ((run % 11) - 5)),
    );
    const metrics = { time: median(time) };
    return { configuration: { level }, purpose: 'explore', round: 1, status: 'ok', metrics, repeats: { time } };
  });
  return fitModel(problemOf({ level: levels }, 2, { metrics: [{ name: 'time', better: 'lower', unit }] }), samples);
}

const compare = (factor, options) => compareModels(studyOf(1, options), studyOf(factor, options), 0.03);

test('two configurations show a slowdown of 30% through their repeats', () => {
  const { verdict, metrics } = compare(1.3);
  expect([verdict, metrics.time.change, metrics.time.low > 0]).toEqual(['worse', expect.closeTo(0.3, 6), true]);
});

test.each([1, 1.1])(
  'a factor of %d could be drift however many repeats there are, and is never called none',
  (factor) => {
    const comparison = compare(factor, { repeats: 500 });
    expect(comparison).toMatchObject({ verdict: 'inconclusive', hasRegression: false });
    expect(describeComparison(comparison)).toMatch(/cannot tell.*→.*90%: -\d/s);
  },
);

test('steady runs show that nothing changed', () => {
  expect(compare(1.005, { step: 0.001 }).verdict).toBe('same');
  expect(compare(1.06, { step: 0.001 }).verdict).toBe('worse');
});

test('one run on each side gives no interval and no verdict', () => {
  const { verdict, metrics } = compare(1.3, { levels: [1], repeats: 1 });
  expect([verdict, metrics.time.low]).toEqual(['inconclusive', undefined]);
});

test('seconds are compared with milliseconds, but not with bytes', () => {
  const before = studyOf(1, { unit: 'ms' });
  const { verdict, metrics } = compareModels(before, studyOf(0.002, { unit: 's' }), 0.03);
  expect([verdict, metrics.time.change, metrics.time.unit]).toEqual(['worse', expect.closeTo(1, 6), 'ms']);
  expect(() => compareModels(before, studyOf(1, { unit: 'MB' }), 0.03)).toThrow(/in ms in one study, and in MB/);
  expect(compareModels(before, studyOf(1), 0.03).warnings).toMatchObject([{ kind: 'unknown-unit' }]);
});

test('without units, a thousandfold change is suspected of being one', () => {
  expect(compare(0.002).warnings).toMatchObject([{ kind: 'unknown-unit' }]);
});
