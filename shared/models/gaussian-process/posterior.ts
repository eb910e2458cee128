import { Float64Workspace, type Matrix } from '../../numerics/float64-workspace';
import type { EncodedColumn, PriorCell, Row } from '../../space/encoding';
import { HyperparameterLayout } from './hyperparameters';
import { Kernel, type Points } from './kernel';
import { factorise } from './likelihood';

/** A fitted Gaussian process, as plain JSON. */
export interface Process {
  readonly hyperparameters: readonly number[];
  readonly rows: readonly Row[];
  /** Each sample's own noise variance: from its repeats, and from being wild. */
  readonly noises: readonly number[];
  /** K⁻¹y, so that a mean needs no factorisation. */
  readonly weights: readonly number[];
  /** Present when only this many of the rows were measured. The rest stand in for bounds. */
  readonly valueCount?: number;
  /** Present when it was fitted with priors. */
  readonly priorCells?: readonly PriorCell[];
}

const BATCH_ROWS = 128;
const NEAREST_DISTANCE = 5e-5;

/** What a Gaussian process believes, given its samples. */
export class Posterior {
  readonly workspace = new Float64Workspace();
  private readonly kernel: Kernel;
  private readonly points: Points;
  private readonly weights: Matrix;
  private factor?: Matrix;

  constructor(
    private readonly process: Process,
    columns: readonly EncodedColumn[],
  ) {
    const layout = new HyperparameterLayout(columns, process.priorCells);
    if (process.hyperparameters.length !== layout.size() || process.rows.some((row) => row.length < columns.length)) {
      throw new RangeError('the Gaussian process was fitted to other columns');
    }
    this.kernel = new Kernel(layout, process.hyperparameters, this.workspace);
    this.points = this.kernel.place(process.rows);
    this.weights = this.workspace.vector(process.weights);
  }

  means(rows: readonly Row[]): number[] {
    return this.inBatches(rows, (batch) => this.workspace.multiplyVector(this.against(batch), this.weights));
  }

  /** Of the true value at each row. */
  variances(rows: readonly Row[]): number[] {
    const factor = this.factorised();
    return this.inBatches(rows, (batch) => {
      const explained = this.against(batch);
      this.workspace.solveRows(explained, factor);
      const squares = this.workspace.squareRows(explained);
      return Float64Array.from(this.kernel.variances(batch), (variance, row) => Math.max(variance - squares[row], 0));
    });
  }

  /** The variance of a measurement about the true value at each row, apart from what repeats show. */
  noises(rows: readonly Row[]): number[] {
    return this.kernel.noises(rows);
  }

  /** Of the true values at the rows: a lower triangle, in `workspace`. */
  covariance(rows: readonly Row[]): Matrix {
    const factor = this.factorised();
    const points = this.kernel.place(rows);
    const covariance = this.kernel.covariance(points, points);
    this.workspace.scoped(() => {
      const explained = this.kernel.covariance(points, this.points);
      this.workspace.solveRows(explained, factor);
      this.workspace.subtractGram(covariance, explained);
    });
    return covariance;
  }

  /** At each row, the mean of one value for each sample, weighted by how near the kernel holds that sample to be. */
  interpolate(values: readonly number[], rows: readonly Row[]): number[] {
    const ofSamples = this.kernel.variances(this.process.rows);
    return this.inBatches(rows, (batch) => {
      const covariance = this.against(batch);
      const cells = this.workspace.cells(covariance);
      return Float64Array.from(this.kernel.variances(batch), (variance, row) => {
        let [total, totalWeight] = [0, 0];
        for (let sample = 0; sample < values.length; sample++) {
          const distance =
            (variance + ofSamples[sample]) / 2 - cells[row * covariance.width + sample] + NEAREST_DISTANCE;
          const weight = 1 / (distance * distance);
          total += weight * values[sample];
          totalWeight += weight;
        }
        return total / totalWeight;
      });
    });
  }

  /** What is added to the true value when a prior's estimate, in this cell of a row, rises by 1. */
  weightOf(cell: number): { weight: number; deviation: number } {
    const [row] = this.process.rows;
    const pair = [row, row.with(cell, row[cell] + 1)];
    const [before, after] = this.means(pair);
    const covariance = this.covariance(pair);
    const [cells, { width }] = [this.workspace.cells(covariance), covariance];
    return {
      weight: after - before,
      deviation: Math.sqrt(Math.max(cells[0] + cells[width + 1] - 2 * cells[width], 0)),
    };
  }

  private factorised(): Matrix {
    this.factor ??= factorise(this.kernel, this.process, this.points);
    return this.factor;
  }

  /** The prior covariance of the rows with the samples. */
  private against(rows: readonly Row[]): Matrix {
    return this.kernel.covariance(this.kernel.place(rows), this.points);
  }

  private inBatches(rows: readonly Row[], compute: (batch: readonly Row[]) => Float64Array): number[] {
    const results: number[] = [];
    for (let first = 0; first < rows.length; first += BATCH_ROWS) {
      const batch = rows.slice(first, first + BATCH_ROWS);
      results.push(...this.workspace.scoped(() => compute(batch)).subarray(0, batch.length));
    }
    return results;
  }
}
