import type { Posterior } from '../models/gaussian-process/posterior';
import type { Float64Workspace, Matrix } from '../numerics/float64-workspace';
import type { Row } from '../space/encoding';

/**
 * A Gaussian process's posterior covariance over a set of candidates, kept up to date as some are picked.
 * That needs no measurement, since a posterior's variance depends only on where the samples are.
 */
export class PosteriorCovariance {
  private readonly workspace: Float64Workspace;
  private readonly covariance: Matrix;
  private readonly noises: readonly number[];
  private readonly weights: Matrix;
  private readonly update: Matrix;
  /** For each candidate, the weighted sum of its squared covariances with the others. */
  private sharedSquares: Float64Array;

  /** `weights` say how much the variance at each row matters. */
  constructor(posterior: Posterior, rows: readonly Row[], weights: readonly number[] = rows.map(() => 1)) {
    this.workspace = posterior.workspace;
    this.covariance = posterior.covariance(rows);
    this.noises = posterior.noises(rows);
    this.weights = this.workspace.vector(weights);
    this.update = this.workspace.matrix(1, rows.length);
    this.sharedSquares = this.workspace.downdate(this.covariance, this.update, this.weights);
  }

  /** The variance of a measurement at each candidate. */
  variances(): number[] {
    const cells = this.workspace.cells(this.covariance);
    return this.noises.map((noise, row) => Math.max(cells[row * this.covariance.width + row], 0) + noise);
  }

  /** For each candidate, how much measuring it would lower the weighted variance of all the others. */
  varianceReductions(): number[] {
    return this.variances().map((variance, row) => this.sharedSquares[row] / variance);
  }

  /** Conditions the covariance on a measurement at one candidate. */
  pick(picked: number): void {
    const { width } = this.covariance;
    const [cells, update] = [this.workspace.cells(this.covariance), this.workspace.cells(this.update)];
    const deviation = Math.sqrt(this.variances()[picked]);
    for (let row = 0; row < this.noises.length; row++) {
      update[row] = cells[Math.max(row, picked) * width + Math.min(row, picked)] / deviation;
    }
    this.sharedSquares = this.workspace.downdate(this.covariance, this.update, this.weights);
  }
}
