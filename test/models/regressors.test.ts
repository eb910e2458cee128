import { LEARNED } from '../../shared/models/model-schema';
import { REGRESSORS } from '../../shared/models/regressors/kinds';
import { uncertaintiesOf } from '../../shared/models/regressors/regressor';
import { Random } from '../../shared/numerics/random';
import { mean } from '../../shared/numerics/statistics';

const columns = [
  { kind: 'number', axis: 0, knots: [0, 0.25, 0.5, 0.75, 1], linearKnots: [0, 0.25, 0.5, 0.75, 1] },
  { kind: 'number', axis: 1, knots: [0, 0.5, 1], linearKnots: [0, 0.2, 1] },
  { kind: 'category', axis: 2, count: 3 },
];

function datasetOf(count, surface, seed = 1) {
  const random = new Random(seed);
  const rows = Array.from({ length: count }, () => [random.uniform(), random.uniform(), random.below(3)]);
  return { columns, rows, targets: rows.map(surface), noises: rows.map(() => 0) };
}

function unseenError(regressor, surface) {
  const learned = regressor.fit(datasetOf(80, surface), new Random(1));
  const { rows, targets } = datasetOf(200, surface, 2);
  return mean(
    regressor
      .load(learned, columns)
      .means(rows)
      .map((value, row) => (value - targets[row]) ** 2),
  );
}

const slope = ([a, , kind]) => 3 * a - 2 + (kind === 1 ? 1 : 0);
const valley = ([a]) => 7 * Math.abs(a - 0.5) - 1.75;

describe.each(Object.entries(REGRESSORS))('the regressor %s', (name, regressor) => {
  test('learns a slope and a category', () => {
    expect(unseenError(regressor, slope)).toBeLessThan(0.05);
  });

  test('learns the same from the same seed, as JSON that has its shape and predicts alike', () => {
    const data = datasetOf(20, valley);
    const learned = regressor.fit(data, new Random(1));
    const copy = JSON.parse(JSON.stringify(regressor.fit(data, new Random(1))));
    expect(LEARNED[name].safeParse(copy).error).toBeUndefined();
    expect(regressor.load(copy, columns).means(data.rows)).toEqual(regressor.load(learned, columns).means(data.rows));
  });

  test('refuses what does not have its shape', () => {
    for (const damaged of [undefined, null, 3, {}, [], [null]])
      expect(LEARNED[name].safeParse(damaged).error).toBeDefined();
  });

  test.each([
    ['one row', datasetOf(1, () => 0)],
    ['a constant', datasetOf(12, () => 0)],
    [
      'one row again and again',
      { columns, rows: Array(4).fill([0, 1, 2]), targets: [-1, 1, -1, 1], noises: [0, 0, 0, 0] },
    ],
    ['no columns', { columns: [], rows: [[], []], targets: [-1, 1], noises: [0, 0] }],
  ])('predicts the mean from %s', (_case, data) => {
    const surface = regressor.load(regressor.fit(data, new Random(1)), data.columns);
    expect(Math.abs(surface.means(data.rows)[0])).toBeLessThan(0.3);
    const [{ variance, noise }] = uncertaintiesOf(surface, data.rows);
    expect(variance + noise).toBeGreaterThan(0);
  });
});

test.each(['gaussian-process', 'model-tree', 'random-forest', 'mlp-committee'])(
  '%s follows a bend that a line cannot',
  (name) => {
    expect(unseenError(REGRESSORS[name], valley)).toBeLessThan(unseenError(REGRESSORS.linear, valley) / 10);
  },
);

test("only the Gaussian process's uncertainty varies from place to place", () => {
  const data = datasetOf(12, ([x, y]) => Math.sin(5 * x) + y);
  const { rows } = datasetOf(5, () => 0, 2);
  const varying = Object.entries(REGRESSORS).filter(([, regressor]) => {
    const surface = regressor.load(regressor.fit(data, new Random(1)), columns);
    return new Set(uncertaintiesOf(surface, rows).map(({ variance, noise }) => variance + noise)).size > 1;
  });
  expect(varying.map(([name]) => name)).toEqual(['gaussian-process']);
});
