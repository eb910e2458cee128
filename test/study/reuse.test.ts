import { parseStudy } from '../../shared/study/file/parse';
import { changesBetween, reusable } from '../../shared/study/reuse';

const studyWith = (keys) =>
  parseStudy({ space: { n: [1, 2, 3] }, budget: 3, metrics: ['time'], timeout: '5s', run: 'bench', ...keys });
const sample = (n, status, more) => ({
  configuration: { n },
  status,
  metrics: {},
  repeats: {},
  round: 1,
  purpose: 'explore',
  ...more,
});

test.each([
  [{ budget: 9, space: { n: [3, 4] }, repeats: 3, timeout: '1m' }, []],
  [{ run: 'bench --fast' }, ['the step main.run changed']],
  [{ env: { MODE: 'a' } }, ['the variable MODE is new']],
  [{ space: { m: [1] } }, ['the dimension n is gone', 'the dimension m is new']],
  [{ metrics: ['time', 'wall_s', 'size'] }, ['the metric size was not measured']],
])('after %j, what stands in the way of reuse is %j', (keys, changes) => {
  expect(
    changesBetween(
      { study: studyWith({}), fileDigests: {} },
      { study: studyWith(keys), fileDigests: { 'out.log': 'x' } },
    ),
  ).toEqual(changes);
});

test('only samples that this study would have got too are reused', () => {
  const samples = [
    sample(1, 'ok', { metrics: { time: -1 } }),
    sample(2, 'timeout', { timeoutSeconds: 5 }),
    sample(3, 'failed'),
    sample(3, 'infeasible'),
    sample(9, 'ok', { metrics: { time: 1 } }),
  ];
  const statusesFor = (keys) => reusable(samples, studyWith(keys)).map(({ status }) => status);
  expect(statusesFor({})).toEqual(['ok', 'timeout', 'infeasible']);
  expect(statusesFor({ metrics: { time: { min: 0 } }, timeout: '1m' })).toEqual(['infeasible']);
});
