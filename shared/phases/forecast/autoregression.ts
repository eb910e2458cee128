import { Matrix, solve } from 'ml-matrix';
import { Float32Workspace } from '../../numerics/float32-workspace';
import type { Examples } from '../crbm/crbm';
import type { Table } from '../series';

/** The penalty grows with the examples, since traces to come differ from these by more than chance. */
const RIDGE_PER_EXAMPLE = 0.15;
const LEAST_RIDGE = 20;

/** A CRBM's weights from the context to the visible units, by ridge regression. The biases are zero. */
export function autoregression({ values, offsets }: Examples, context: number, visible: number): Table {
  const space = new Float32Workspace();
  const rows = space.matrix(offsets.length, context + visible);
  const products = space.matrix(context, rows.columns);
  const view = space.view(rows);
  for (const [row, offset] of offsets.entries())
    view.set(values.subarray(offset, offset + rows.columns), row * rows.stride);
  space.multiplyTransposed(products, rows, rows);
  const sums = space.read(products);
  const ridge = Matrix.eye(context).mul(LEAST_RIDGE + RIDGE_PER_EXAMPLE * offsets.length);
  const weights = solve(
    ridge.add(sums.map((row) => row.slice(0, context))),
    new Matrix(sums.map((row) => row.slice(context))),
  );
  return [new Array<number>(visible).fill(0), ...weights.to2DArray().map((row) => row.map(Math.fround))];
}
