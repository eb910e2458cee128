import { type Float32Matrix, Float32Workspace, rowsOf, withColumns } from '../../numerics/float32-workspace';
import type { Hmm } from '../base/model';
import { type NumberTable, piecesOf, runsOfLengths, type Series, type Span } from '../base/series';
import { statisticCount } from './hmm';

/** A number for each step and state. */
export interface Trellis {
  readonly values: Float32Array;
  readonly stride: number;
}

/** Float32 sums lose digits as they grow, so longer ones are finished in float64. */
const STEPS_SUMMED_AT_ONCE = 512;

/** A series as the HMM sees it: the statistics of each step, where a step is a block of rows. */
export class HmmObservations {
  /** The rows of each step. */
  readonly blocks: readonly Span[];
  /** The series' runs, counted in steps. */
  readonly runs: readonly Span[];
  private readonly space = new Float32Workspace();
  private readonly statistics: Float32Matrix;
  private readonly trellis: Float32Matrix;
  private readonly perState: Float32Matrix;

  constructor(series: Series, kind: Hmm['statistics'], mostStates: number, blockRows = 1) {
    this.blocks = series.runs.flatMap((run) => piecesOf(run, blockRows));
    this.runs = runsOfLengths(series.runs.map(({ from, to }) => Math.ceil((to - from) / blockRows)));
    this.statistics = this.space.matrix(this.blocks.length, statisticCount(kind, series.width));
    this.trellis = this.space.matrix(this.blocks.length, mostStates);
    this.perState = this.space.matrix(this.statistics.columns, mostStates);
    const view = this.space.view(this.statistics);
    for (const [step, { from, to }] of this.blocks.entries()) {
      for (let row = from; row < to; row++) addStatistics(view, step * this.statistics.stride, series, row, kind);
    }
  }

  /** The result is overwritten by the next call of this method or of `likelihoods`. */
  logLikelihoods(coefficients: NumberTable): Trellis {
    const { space } = this;
    const trellis = withColumns(this.trellis, coefficients.length);
    const perState = withColumns(this.perState, coefficients.length);
    const transposed = space.view(perState).fill(0);
    for (const [state, row] of coefficients.entries()) {
      for (let at = 0; at < row.length; at++) transposed[at * perState.stride + state] = row[at];
    }
    space.multiply(trellis, this.statistics, perState);
    return { values: space.view(trellis), stride: trellis.stride };
  }

  /** Each step's likelihoods are divided by their largest; `logScale` is the log of the product of those. */
  likelihoods(coefficients: NumberTable): Trellis & { readonly logScale: number } {
    const trellis = this.logLikelihoods(coefficients);
    return { ...trellis, logScale: this.space.exponentiateRows(withColumns(this.trellis, coefficients.length)) };
  }

  /** Each state's sum of statistics, weighted by what the caller has left in the last trellis. */
  weightedSums(states: number): Float64Array[] {
    const [weights, partial] = [withColumns(this.trellis, states), withColumns(this.perState, states)];
    const view = this.space.view(partial);
    const sums = Array.from({ length: states }, () => new Float64Array(partial.rows));
    for (const { from, to } of piecesOf({ from: 0, to: weights.rows }, STEPS_SUMMED_AT_ONCE)) {
      this.space.multiplyTransposed(partial, rowsOf(this.statistics, from, to), rowsOf(weights, from, to));
      for (let state = 0; state < states; state++) {
        for (let at = 0; at < partial.rows; at++) sums[state][at] += view[at * partial.stride + state];
      }
    }
    return sums;
  }

  /** Each state's sum of the statistics of the steps that have it as their label. */
  labelledSums(labels: Int32Array, states: number): Float64Array[] {
    const weights = withColumns(this.trellis, states);
    const view = this.space.view(weights).fill(0);
    for (let step = 0; step < labels.length; step++) view[step * weights.stride + labels[step]] = 1;
    return this.weightedSums(states);
  }
}

function addStatistics(out: Float32Array, start: number, series: Series, row: number, kind: Hmm['statistics']): void {
  const { values, width } = series;
  const first = row * width;
  let at = start;
  out[at++] += 1;
  for (let i = first; i < first + width; i++) {
    out[at++] += values[i];
    if (kind === 'quadratic') for (let j = first; j <= i; j++) out[at++] += values[i] * values[j];
  }
}
