import { CholeskyDecomposition, inverse, Matrix } from 'ml-matrix';
import { Float64Workspace } from '../../shared/numerics/float64-workspace';
import { Random } from '../../shared/numerics/random';

function randomMatrix(height, width, seed) {
  const random = new Random(seed);
  return Matrix.rand(height, width, { random: () => random.normal() });
}

function positiveDefinite(size) {
  const root = randomMatrix(size, size, size);
  return root.mmul(root.transpose()).add(Matrix.eye(size));
}

function load(workspace, matrix) {
  const loaded = workspace.matrix(matrix.rows, matrix.columns);
  workspace.cells(loaded).set(matrix.to1DArray());
  return loaded;
}

const read = (workspace, matrix) => Matrix.from1DArray(matrix.height, matrix.width, [...workspace.cells(matrix)]);
const lower = (matrix) => new Matrix(matrix.to2DArray().map((row, i) => row.map((cell, j) => (j <= i ? cell : 0))));
const gap = (left, right) => Matrix.sub(left, right).abs().max();

describe.each([4, 12, 52])('on matrices of side %i, the SIMD kernels agree with ml-matrix', (size) => {
  const matrix = positiveDefinite(size);
  const factor = new CholeskyDecomposition(matrix).lowerTriangularMatrix;
  const rows = randomMatrix(8, size, 1);

  test('in the Cholesky factor', () => {
    const workspace = new Float64Workspace();
    const loaded = load(workspace, lower(matrix));
    expect(workspace.cholesky(loaded)).toBe(true);
    expect(gap(lower(read(workspace, loaded)), factor)).toBeLessThan(1e-10);
  });

  test('in solving rows against a factor', () => {
    const workspace = new Float64Workspace();
    const loaded = load(workspace, rows);
    workspace.solveRows(loaded, load(workspace, factor));
    expect(gap(read(workspace, loaded), rows.mmul(inverse(factor).transpose()))).toBeLessThan(1e-10);
  });

  test('in the inverse', () => {
    const workspace = new Float64Workspace();
    const negated = workspace.matrix(size, size);
    workspace.subtractGram(negated, workspace.invertFactor(load(workspace, factor)), 'upper');
    expect(gap(lower(read(workspace, negated)), lower(inverse(matrix).neg()))).toBeLessThan(1e-10);
  });

  test('in products with a vector, and in sums of squares', () => {
    const workspace = new Float64Workspace();
    const vector = randomMatrix(size, 1, 2);
    const product = workspace.multiplyVector(load(workspace, rows), workspace.vector(vector.to1DArray()));
    const squares = workspace.squareRows(load(workspace, rows));
    expect(gap(Matrix.columnVector([...product]), rows.mmul(vector))).toBeLessThan(1e-10);
    expect(gap(Matrix.diag([...squares]), Matrix.diag(rows.mmul(rows.transpose()).diag()))).toBeLessThan(1e-10);
  });

  test('in a downdate and its weighted squares', () => {
    const workspace = new Float64Workspace();
    const [vector, weights] = [randomMatrix(size, 1, 3), randomMatrix(size, 1, 4).abs()];
    const loaded = load(workspace, lower(matrix));
    const squares = workspace.downdate(
      loaded,
      workspace.vector(vector.to1DArray()),
      workspace.vector(weights.to1DArray()),
    );
    const expected = Matrix.sub(matrix, vector.mmul(vector.transpose()));
    const offDiagonal = Matrix.sub(expected, Matrix.diag(expected.diag()));
    expect(gap(read(workspace, loaded), lower(expected))).toBeLessThan(1e-10);
    expect(gap(Matrix.columnVector([...squares]), Matrix.mul(offDiagonal, offDiagonal).mmul(weights))).toBeLessThan(
      1e-8,
    );
  });
});

test('a matrix that is not positive definite has no Cholesky factor', () => {
  const workspace = new Float64Workspace();
  expect(workspace.cholesky(load(workspace, Matrix.diag([1, 1, -1, 1])))).toBe(false);
});

test('memory that a scope gives back is used again, as zeros', () => {
  const workspace = new Float64Workspace();
  const first = workspace.scoped(() => workspace.vector([1, 2, 3]));
  const second = workspace.matrix(1, 3);
  expect(second.address).toBe(first.address);
  expect(workspace.cells(second).every((cell) => cell === 0)).toBe(true);
});
