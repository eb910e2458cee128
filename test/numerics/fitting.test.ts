import { Matrix, solve } from 'ml-matrix';
import { minimise } from '../../shared/numerics/lbfgs';
import { fitLine, LeastSquares, lineAt } from '../../shared/numerics/least-squares';
import { Random } from '../../shared/numerics/random';
import { normalCdf, Z_90 } from '../../shared/numerics/statistics';

const random = new Random(1);
const features = Array.from({ length: 30 }, () => [random.uniform(), random.uniform(), random.uniform()]);
const targets = features.map(([a, b]) => 2 + 3 * a - b + 0.1 * random.normal());

test('least squares finds the line that ml-matrix finds', () => {
  const expected = solve(new Matrix(features.map((row) => [1, ...row])), Matrix.columnVector(targets)).to1DArray();
  const { intercept, slopes } = fitLine(features, targets).line;
  expect([intercept, ...slopes]).toEqual(expected.map((value) => expect.closeTo(value, 4)));
});

test('a held-out residual is that of a line fitted without the observation', () => {
  const without = fitLine(features.slice(1), targets.slice(1)).line;
  expect(fitLine(features, targets).heldOutResiduals[0]).toBeCloseTo(targets[0] - lineAt(without, features[0]), 6);
});

test('a constant feature gets no slope', () => {
  const { line } = fitLine(
    [
      [1, 0],
      [1, 1],
      [1, 2],
    ],
    [5, 7, 9],
  );
  expect(line.slopes).toEqual([expect.closeTo(0), expect.closeTo(2)]);
});

test('R² is 1 for a flat target, and 0 for one that no line explains', () => {
  const squares = new LeastSquares(1, 2);
  for (const x of [-1, 0, 1]) squares.add([x, 0.1, x * x]);
  expect([squares.rSquared(0), squares.rSquared(1)]).toEqual([1, 0]);
});

test("L-BFGS reaches the bottom of Rosenbrock's valley", () => {
  const valley = ([x, y], gradient) => {
    gradient.set([-2 * (1 - x) - 400 * x * (y - x * x), 200 * (y - x * x)]);
    return (1 - x) ** 2 + 100 * (y - x * x) ** 2;
  };
  expect([...minimise(valley, [-1.2, 1], { maxSteps: 200, tolerance: 1e-12 })]).toEqual([
    expect.closeTo(1),
    expect.closeTo(1),
  ]);
});

test('the normal distribution has nine tenths within Z_90', () => {
  expect(normalCdf(Z_90) - normalCdf(-Z_90)).toBeCloseTo(0.9, 6);
});
