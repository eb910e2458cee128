import { inverse, Matrix } from 'ml-matrix';
import { HyperparameterLayout, Warp } from '../../shared/models/gaussian-process/hyperparameters';
import { Kernel } from '../../shared/models/gaussian-process/kernel';
import { leaveOneOut, negativeLogLikelihood } from '../../shared/models/gaussian-process/likelihood';
import { Posterior } from '../../shared/models/gaussian-process/posterior';
import { Float64Workspace } from '../../shared/numerics/float64-workspace';
import { Random } from '../../shared/numerics/random';

const random = new Random(1);
const columns = [
  { kind: 'number', axis: 0, knots: [0, 0.3, 0.5, 1], linearKnots: [0, 0.1, 0.3, 1] },
  { kind: 'category', axis: 1, count: 3 },
  { kind: 'number', axis: 2, knots: [0, 1], linearKnots: [0, 1] },
];
const drawRows = (count) => Array.from({ length: count }, () => [random.uniform(), random.below(3), random.uniform()]);
const rows = drawRows(15);
const data = { columns, rows, targets: rows.map(() => random.normal()), noises: rows.map(() => 0.01) };
const layout = new HyperparameterLayout(columns);
const values = Float64Array.from(layout.mostLikely(), (value) => value + 0.5 * random.normal());
const workspace = new Float64Workspace();
const kernel = new Kernel(layout, values, workspace);

/** The covariance function as its definition reads. */
function covariance(left, right) {
  let [squares, product] = [0, 1];
  for (const [column, slots] of layout.slots.entries()) {
    const warp = new Warp(columns[column], slots, values);
    const [a, b] = [warp.at(left[column]), warp.at(right[column])];
    const isNumber = columns[column].kind === 'number';
    const differs = Number(left[column] !== right[column]);
    const distance = isNumber ? Math.abs(a - b) : differs * Math.hypot(a, b);
    const rough = (Math.sqrt(3) * distance) / Math.exp(values[slots.roughLength]);
    const share = 0.999999 / (1 + Math.exp(-values[slots.share]));
    squares += (distance / Math.exp(values[slots.smoothLength])) ** 2;
    product *= 1 - share + share * (isNumber ? (1 + rough) * Math.exp(-rough) : 1 - differs);
  }
  const r = Math.sqrt(5 * squares);
  return (
    Math.exp(values[layout.smoothVariance]) * (1 + r + (r * r) / 3) * Math.exp(-r) +
    Math.exp(values[layout.roughVariance]) * product
  );
}

const between = (lefts, rights) => new Matrix(lefts.map((left) => rights.map((right) => covariance(left, right))));
const precision = inverse(between(rows, rows).add(Matrix.diag(kernel.noises(rows).map((noise) => noise + 0.01))));
const closeTo = (numbers) => numbers.map((number) => expect.closeTo(number, 8));

test('means and variances are those of the textbook formulas, worked with ml-matrix', () => {
  const unseen = drawRows(7);
  const { weights } = leaveOneOut(kernel, data);
  const posterior = new Posterior({ hyperparameters: [...values], rows, noises: data.noises, weights }, columns);
  const gain = between(unseen, rows).mmul(precision);
  expect(posterior.means(unseen)).toEqual(closeTo(gain.mmul(Matrix.columnVector(data.targets)).to1DArray()));
  expect(posterior.variances(unseen)).toEqual(
    closeTo(
      between(unseen, unseen)
        .sub(gain.mmul(between(rows, unseen)))
        .diag(),
    ),
  );
});

test('a leave-one-out residual is that of a process without the sample', () => {
  const rest = { columns, rows: rows.slice(1), targets: data.targets.slice(1), noises: data.noises.slice(1) };
  const { weights } = leaveOneOut(kernel, rest);
  const [predicted] = new Posterior({ hyperparameters: [...values], ...rest, weights }, columns).means([rows[0]]);
  expect(leaveOneOut(kernel, data).residuals[0]).toBeCloseTo(data.targets[0] - predicted, 8);
});

test('the gradient by every hyperparameter agrees with finite differences', () => {
  const objective = (at, gradient = new Float64Array(at.length)) =>
    layout.penalty(at, gradient) + negativeLogLikelihood(new Kernel(layout, at, workspace), data, gradient);
  const gradient = new Float64Array(values.length);
  objective(values, gradient);
  const differences = [...values].map(
    (value, slot) => (objective(values.with(slot, value + 1e-5)) - objective(values.with(slot, value - 1e-5))) / 2e-5,
  );
  expect([...gradient]).toEqual(differences.map((difference) => expect.closeTo(difference, 4)));
});
