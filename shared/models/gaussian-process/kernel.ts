import type { Float64Workspace, Matrix } from '../../numerics/float64-workspace';
import type { Row } from '../../space/encoding';
import { type ColumnSlots, type HyperparameterLayout, Warp } from './hyperparameters';

/** The rows of a matrix of points, as shared/numerics/assembly/float64/covariance.ts reads them. */
const AMPLITUDE_ROWS = 2;
const ROWS_PER_COLUMN = 4;

const MIN_NOISE = 1e-6;
/** Below 1, because the gradient divides by 1 - share. */
const MAX_SHARE = 0.999999;
/** The kernels raise e to a rough coordinate. */
const MAX_ROUGH_COORDINATE = 300;

/** Rows, as the kernel takes them. */
export interface Points extends Matrix {
  /** For each prior, its estimate at each row, less the centre and times the deviation of its weight. */
  readonly trends: readonly (readonly number[])[];
}

interface Term {
  readonly slots: ColumnSlots;
  readonly isCategory: boolean;
  readonly warp: Warp;
  /** From the warped coordinate to each part's own. */
  readonly smoothRate: number;
  readonly roughRate: number;
  readonly share: number;
}

/**
 * The covariance function, for one setting of the hyperparameters. It is the sum of two parts, over warped columns:
 * - smooth: a Matérn 5/2 function of the distance, with a length for each column;
 * - rough: the product over columns of 1 - share + share × Matérn 3/2 (equality, for a category). Multiplied out, it has
 *   a term for each set of columns, so what is learned of one dimension holds across the whole space.
 *
 * Each prior adds a linear part: its estimate, times a weight whose variance is a hyperparameter.
 * The logarithm of the noise is linear in the columns, since a starved configuration is often an erratic one.
 */
export class Kernel {
  /** Of the true value anywhere, before any sample, and apart from the priors. */
  readonly variance: number;
  private readonly smoothVariance: number;
  private readonly roughVariance: number;
  private readonly terms: readonly Term[];

  constructor(
    private readonly layout: HyperparameterLayout,
    private readonly values: ArrayLike<number>,
    readonly workspace: Float64Workspace,
  ) {
    this.smoothVariance = Math.exp(values[layout.smoothVariance]);
    this.roughVariance = Math.exp(values[layout.roughVariance]);
    this.variance = this.smoothVariance + this.roughVariance;
    this.terms = layout.slots.map((slots, column) => {
      const warp = new Warp(layout.columns[column], slots, values);
      return {
        slots,
        warp,
        isCategory: layout.columns[column].kind !== 'number',
        smoothRate: Math.sqrt(5) * Math.exp(-values[slots.smoothLength]),
        roughRate: Math.min(Math.sqrt(3) * Math.exp(-values[slots.roughLength]), MAX_ROUGH_COORDINATE / warp.span()),
        share: MAX_SHARE / (1 + Math.exp(-values[slots.share])),
      };
    });
  }

  /** The variance of a measurement at each row. */
  noises(rows: readonly Row[]): number[] {
    return rows.map((row) => {
      let logNoise = this.values[this.layout.noise];
      for (let column = 0; column < this.terms.length; column++) {
        const { isCategory, slots } = this.terms[column];
        logNoise += isCategory
          ? this.values[slots.noiseSlopes + row[column]] / 2
          : this.values[slots.noiseSlopes] * (row[column] - 0.5);
      }
      return Math.exp(logNoise) + MIN_NOISE;
    });
  }

  /** The rows as the SIMD kernels take them. The padding has no amplitude, and so no covariance with anything. */
  place(rows: readonly Row[]): Points {
    const points = this.workspace.matrix(AMPLITUDE_ROWS + ROWS_PER_COLUMN * this.terms.length, rows.length);
    const { width } = points;
    const cells = this.workspace.cells(points);
    cells.fill(Math.sqrt(this.smoothVariance), 0, rows.length);
    cells.fill(Math.sqrt(this.roughVariance), width, width + rows.length);
    for (const [column, { warp, smoothRate, roughRate, isCategory }] of this.terms.entries()) {
      for (let row = 0, cell = firstCell(column, points); row < rows.length; row++, cell++) {
        const coordinate = warp.at(rows[row][column]);
        cells[cell] = smoothRate * coordinate;
        cells[cell + width] = isCategory ? rows[row][column] : roughRate * coordinate;
        if (isCategory) continue;
        cells[cell + 2 * width] = Math.exp(cells[cell + width]);
        cells[cell + 3 * width] = 1 / cells[cell + 2 * width];
      }
    }
    return { ...points, trends: this.trendsAt(rows) };
  }

  /** Of the true value at each row, before any sample. */
  variances(rows: readonly Row[]): number[] {
    const trends = this.trendsAt(rows);
    return rows.map((_, row) => trends.reduce((total, trend) => total + trend[row] ** 2, this.variance));
  }

  /** A row for each of `points` and a column for each of `others`. When they are the same, the lower triangle alone. */
  covariance(points: Points, others: Points): Matrix {
    const { workspace } = this;
    const result = workspace.matrix(points.width, others.width);
    workspace.scoped(() =>
      workspace.kernels.covariance(result.address, points.address, points.width, ...this.describe(others)),
    );
    const cells = workspace.cells(result);
    for (const [prior, trend] of points.trends.entries()) {
      const other = others.trends[prior];
      for (let row = 0; row < trend.length; row++) {
        const end = points === others ? row + 1 : other.length;
        for (let column = 0; column < end; column++) cells[row * result.width + column] += trend[row] * other[column];
      }
    }
    return result;
  }

  /** Adds the gradient of -½ Σ weights[i][j] × (covariance + noise)[i][j]. Clears the diagonal of `weights`. */
  addGradient(gradient: Float64Array, rows: readonly Row[], points: Points, weights: Matrix): void {
    const { workspace, layout } = this;
    this.addTrustGradient(gradient, points, weights);
    this.addDiagonalGradient(gradient, rows, weights);
    const slopes = workspace.matrix(points.height, points.width);
    const shareSlopes = workspace.matrix(1, this.terms.length);
    workspace.kernels.covarianceGradient(
      slopes.address,
      shareSlopes.address,
      weights.address,
      ...this.describe(points),
    );

    const [at, by, byShare] = [points, slopes, shareSlopes].map((matrix) => workspace.cells(matrix));
    gradient[layout.smoothVariance] -= by[0];
    gradient[layout.roughVariance] -= by[points.width];
    const byCoordinate = new Float64Array(rows.length);
    for (const [column, { slots, warp, smoothRate, roughRate, share }] of this.terms.entries()) {
      for (let row = 0, smooth = firstCell(column, points); row < rows.length; row++, smooth++) {
        const rough = smooth + points.width;
        gradient[slots.smoothLength] += by[smooth] * at[smooth];
        gradient[slots.roughLength] += by[rough] * at[rough];
        byCoordinate[row] = by[smooth] * smoothRate + by[rough] * roughRate;
      }
      gradient[slots.share] -= byShare[column] * share * (1 - share / MAX_SHARE);
      const values = rows.map((row) => row[column]);
      warp.subtractGradient(gradient, values, byCoordinate);
    }
  }

  private trendsAt(rows: readonly Row[]): number[][] {
    return this.layout.priorCells.map(({ cell, centre }, prior) => {
      const deviation = Math.exp(this.values[this.layout.trusts + prior] / 2);
      return rows.map((row) => deviation * (row[cell] - centre));
    });
  }

  private addTrustGradient(gradient: Float64Array, { trends }: Points, weights: Matrix): void {
    const cells = this.workspace.cells(weights);
    for (const [prior, trend] of trends.entries()) {
      for (let row = 0; row < trend.length; row++) {
        let total = (cells[row * weights.width + row] * trend[row]) / 2;
        for (let column = 0; column < row; column++) total += cells[row * weights.width + column] * trend[column];
        gradient[this.layout.trusts + prior] -= total * trend[row];
      }
    }
  }

  private addDiagonalGradient(gradient: Float64Array, rows: readonly Row[], weights: Matrix): void {
    const cells = this.workspace.cells(weights);
    const noises = this.noises(rows);
    for (let row = 0; row < rows.length; row++) {
      const weight = cells[row * weights.width + row] / 2;
      const byLogNoise = weight * (noises[row] - MIN_NOISE);
      gradient[this.layout.smoothVariance] -= weight * this.smoothVariance;
      gradient[this.layout.roughVariance] -= weight * this.roughVariance;
      gradient[this.layout.noise] -= byLogNoise;
      for (let column = 0; column < this.terms.length; column++) {
        const { isCategory, slots } = this.terms[column];
        if (isCategory) gradient[slots.noiseSlopes + rows[row][column]] -= byLogNoise / 2;
        else gradient[slots.noiseSlopes] -= byLogNoise * (rows[row][column] - 0.5);
      }
    }
    for (let row = 0; row < weights.width; row++) cells[row * weights.width + row] = 0;
  }

  /** The arguments that both SIMD kernels end with: the points, their number, the settings, the columns and scratch. */
  private describe(points: Matrix): number[] {
    const settings = this.workspace.vector(this.terms.flatMap(({ isCategory, share }) => [Number(isCategory), share]));
    const scratch = this.workspace.matrix(3, points.width);
    return [points.address, points.width, settings.address, this.terms.length, scratch.address];
  }
}

function firstCell(column: number, points: Matrix): number {
  return (AMPLITUDE_ROWS + ROWS_PER_COLUMN * column) * points.width;
}
