import { dot } from './vectors';

export interface Line {
  readonly intercept: number;
  readonly slopes: readonly number[];
}

/** Too small to bias a fit on features of order 1, and enough to give a constant or repeated feature no slope. */
const RIDGE = 1e-6;

export function lineAt({ intercept, slopes }: Line, features: readonly number[]): number {
  return intercept + dot(slopes, features);
}

/**
 * Ordinary least squares from running sums, so that a split can be slid along a dimension without starting over.
 * Several targets share the work on the features.
 */
export class LeastSquares {
  private count = 0;
  private readonly width: number;
  /** Of the features, then the targets. */
  private readonly sums: Float64Array;
  /** The lower triangle of their products, width × width. */
  private readonly products: Float64Array;
  private factor?: Float64Array;

  constructor(
    private readonly featureCount: number,
    targetCount = 1,
  ) {
    this.width = featureCount + targetCount;
    this.sums = new Float64Array(this.width);
    this.products = new Float64Array(this.width * this.width);
  }

  /** `values` are the features, then the targets. A weight of -1 takes an observation out again. */
  add(values: readonly number[], weight = 1): void {
    const { width, sums, products } = this;
    this.count += weight;
    this.factor = undefined;
    for (let row = 0; row < width; row++) {
      const value = weight * values[row];
      if (value === 0) continue;
      sums[row] += value;
      for (let column = 0; column <= row; column++) products[row * width + column] += value * values[column];
    }
  }

  /** The coefficient of determination. A flat target is fitted perfectly, so it scores 1. */
  rSquared(target = 0): number {
    const row = this.featureCount + target;
    const total = this.scatter(row, row);
    if (total <= 1e-12 * this.products[row * this.width + row]) return 1;
    const projection = this.projection(target);
    return Math.min(1, dot(projection, projection) / total);
  }

  line(target = 0): Line {
    const { featureCount, width, sums, count } = this;
    const factor = this.factorise();
    const slopes = Array.from(this.projection(target));
    for (let row = featureCount - 1; row >= 0; row--) {
      slopes[row] /= factor[row * width + row];
      for (let column = 0; column < row; column++) slopes[column] -= factor[row * width + column] * slopes[row];
    }
    return { intercept: (sums[featureCount + target] - dot(slopes, sums)) / count, slopes };
  }

  /** The diagonal of the hat matrix: how far an observation with these features pulls the line to itself. */
  leverage(features: readonly number[]): number {
    const { featureCount, width, sums, count } = this;
    const factor = this.factorise();
    const solved = new Float64Array(featureCount);
    for (let row = 0; row < featureCount; row++) {
      let value = features[row] - sums[row] / count;
      for (let column = 0; column < row; column++) value -= factor[row * width + column] * solved[column];
      solved[row] = value / factor[row * width + row];
    }
    return 1 / count + dot(solved, solved);
  }

  private scatter(row: number, column: number): number {
    return this.products[row * this.width + column] - (this.sums[row] * this.sums[column]) / this.count;
  }

  private projection(target: number): Float64Array {
    const start = (this.featureCount + target) * this.width;
    return this.factorise().subarray(start, start + this.featureCount);
  }

  /** Cholesky's factor of the features' scatter. Each target's row comes out as its projection on them. */
  private factorise(): Float64Array {
    if (this.factor) return this.factor;
    const { featureCount, width } = this;
    const factor = new Float64Array(width * width);
    for (let row = 0; row < width; row++) {
      for (let column = 0; column <= row && column < featureCount; column++) {
        let value = this.scatter(row, column);
        for (let k = 0; k < column; k++) value -= factor[row * width + k] * factor[column * width + k];
        factor[row * width + column] =
          column === row ? Math.sqrt(Math.max(value, 0) + RIDGE) : value / factor[column * width + column];
      }
    }
    this.factor = factor;
    return factor;
  }
}

/** An observation that alone decides a slope has leverage 1, where the leave-one-out formula is 0/0. */
const MAX_LEVERAGE = 0.95;

/** The least-squares line, and each observation's residual from the line through all the others. */
export function fitLine(
  features: readonly (readonly number[])[],
  targets: readonly number[],
): { line: Line; heldOutResiduals: number[] } {
  const squares = new LeastSquares(features[0].length);
  for (const [index, row] of features.entries()) squares.add([...row, targets[index]]);
  const line = squares.line();
  const heldOutResiduals = features.map(
    (row, index) => (targets[index] - lineAt(line, row)) / (1 - Math.min(squares.leverage(row), MAX_LEVERAGE)),
  );
  return { line, heldOutResiduals };
}
