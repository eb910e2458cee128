import type { Matrix } from '../../numerics/float64-workspace';
import type { Dataset } from '../data/observations';
import type { Kernel, Points } from './kernel';

/** The Cholesky factor of the samples' covariance, noise included. */
export function factorise(kernel: Kernel, data: Omit<Dataset, 'columns' | 'targets'>, points: Points): Matrix {
  const { workspace } = kernel;
  const noises = kernel.noises(data.rows);
  // Rounding can make a matrix with huge amplitudes indefinite, and more noise always mends that.
  for (let jitter = 0; Number.isFinite(jitter); jitter = 100 * jitter + 1e-6) {
    const matrix = kernel.covariance(points, points);
    const cells = workspace.cells(matrix);
    for (let point = 0; point < matrix.width; point++) {
      cells[point * matrix.width + point] += point < noises.length ? noises[point] + data.noises[point] + jitter : 1;
    }
    if (workspace.cholesky(matrix)) return matrix;
    if (!cells.every(Number.isFinite)) break;
  }
  throw new RangeError('the covariance of the samples is not finite');
}

interface Solution {
  readonly points: Points;
  readonly factor: Matrix;
  readonly inverseFactor: Matrix;
  /** K⁻¹y. */
  readonly weights: Float64Array;
}

function solve(kernel: Kernel, data: Dataset): Solution {
  const { workspace } = kernel;
  const points = kernel.place(data.rows);
  const factor = factorise(kernel, data, points);
  const inverseFactor = workspace.invertFactor(factor);
  const whitened = workspace.vector(data.targets);
  workspace.solveRows(whitened, factor);
  const weights = workspace.multiplyVector(inverseFactor, whitened).subarray(0, data.targets.length);
  return { points, factor, inverseFactor, weights };
}

/** Minus the log marginal likelihood, less a constant. Adds its gradient (Rasmussen and Williams, 5.8 and 5.9). */
export function negativeLogLikelihood(kernel: Kernel, data: Dataset, gradient: Float64Array): number {
  const { workspace } = kernel;
  return workspace.scoped(() => {
    const { points, factor, inverseFactor, weights } = solve(kernel, data);
    const { width } = factor;
    const cells = workspace.cells(factor);
    let total = 0;
    // The factor has done its work, so its memory takes K⁻¹y yᵀK⁻¹ - K⁻¹.
    for (let row = 0; row < weights.length; row++) {
      total += (weights[row] * data.targets[row]) / 2 + Math.log(cells[row * width + row]);
      for (let column = 0; column <= row; column++) cells[row * width + column] = weights[row] * weights[column];
    }
    workspace.subtractGram(factor, inverseFactor, 'upper');
    kernel.addGradient(gradient, data.rows, points, factor);
    return total;
  });
}

export interface LeaveOneOut {
  /** K⁻¹y. */
  readonly weights: number[];
  /** Each sample's distance from what all the others predict for it, and the variance of that prediction. */
  readonly residuals: number[];
  readonly variances: number[];
}

/** In closed form (Rasmussen and Williams, 5.12). */
export function leaveOneOut(kernel: Kernel, data: Dataset): LeaveOneOut {
  return kernel.workspace.scoped(() => {
    const { inverseFactor, weights } = solve(kernel, data);
    const precisions = kernel.workspace.squareRows(inverseFactor);
    return {
      weights: Array.from(weights),
      residuals: Array.from(weights, (weight, row) => weight / precisions[row]),
      variances: Array.from(weights, (_, row) => 1 / precisions[row]),
    };
  });
}
