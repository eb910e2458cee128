import fc from 'fast-check';
import { Matrix } from 'ml-matrix';
import { Float32Workspace } from '../../shared/numerics/float32-workspace';
import { Random } from '../../shared/numerics/random';

function filled(space, table) {
  const matrix = space.matrix(table.length, table[0].length);
  space.write(matrix, table);
  return matrix;
}

test('products of any shape match the reference, with an addend or a transposed left side', () => {
  const size = fc.integer({ min: 1, max: 21 });
  fc.assert(
    fc.property(size, size, size, (rows, depth, columns) => {
      const random = new Random(rows, depth, columns);
      const draw = (height, width) => Matrix.rand(height, width, { random: () => random.normal() });
      const [a, b, c] = [draw(rows, depth), draw(depth, columns), draw(rows, columns)];
      const space = new Float32Workspace();
      const [left, flipped, right, addend] = [a, a.transpose(), b, c].map((each) => filled(space, each.to2DArray()));
      const out = space.matrix(rows, columns);
      space.multiply(out, left, right, addend);
      expect(a.mmul(b).add(c).sub(space.read(out)).abs().max()).toBeLessThan(1e-4);
      space.multiplyTransposed(out, flipped, right);
      expect(a.mmul(b).sub(space.read(out)).abs().max()).toBeLessThan(1e-4);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('the sigmoid is accurate, saturates without overflow, and leaves the padding zero', () => {
  const inputs = [-1e9, -30, -3.3, -0.1, 0, 0.7, 5, 88, 1e9];
  const space = new Float32Workspace();
  const matrix = filled(space, [inputs]);
  space.sigmoid(matrix);
  expect(space.read(matrix)[0]).toEqual(inputs.map((x) => expect.closeTo(1 / (1 + Math.exp(-x)), 5)));
  expect([...space.view(matrix).subarray(inputs.length)]).toEqual([0, 0, 0]);
});

test('rows are exponentiated relative to their largest entry', () => {
  const space = new Float32Workspace();
  const matrix = filled(space, [
    [-1000, -1001, -1003],
    [2, 5, 5],
  ]);
  expect(space.exponentiateRows(matrix)).toBe(-995);
  expect(space.read(matrix).flat()).toEqual([0, -1, -3, -3, 0, 0].map((x) => expect.closeTo(Math.exp(x), 5)));
});

test('sampled bits are on as often as their probabilities say', () => {
  const probabilities = [0, 0.1, 0.5, 0.9, 1];
  const space = new Float32Workspace();
  const matrix = filled(space, new Array(4000).fill(probabilities));
  space.sampleBernoulli(matrix, matrix, new Random(1));
  const shares = new Matrix(space.read(matrix)).mean('column');
  for (const [at, share] of shares.entries()) expect(Math.abs(share - probabilities[at])).toBeLessThan(0.025);
});
