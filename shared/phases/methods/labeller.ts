import type { Labeller } from '../base/model';
import { excerpt, piecesOf, removeFlicker, rowCountOf, type Series, type Span } from '../base/series';
import { HmmObservations } from '../hmm/observations';
import { viterbi } from '../hmm/viterbi';
import { featuresOf } from './coder';

/** Rows are labelled in batches, so that memory does not grow with the length of the traces. */
const BATCH_ROWS = 50_000;
const MARGIN_ROWS = 2000;

interface Piece extends Span {
  /** The piece together with the rows around it, which bear on its labels. */
  readonly widened: Span;
}

export function labelSeries(series: Series, { coder, hmm }: Labeller): Int32Array {
  const labels = new Int32Array(rowCountOf(series));
  for (const batch of batchesOf(series.runs)) {
    const spans = batch.map(({ widened }) => widened);
    const features = featuresOf(excerpt(series, spans), coder);
    const observations = new HmmObservations(features, hmm.statistics, hmm.logStart.length);
    const path = viterbi(hmm, observations.logLikelihoods(hmm.coefficients), features.runs);
    for (const [index, { from, to, widened }] of batch.entries()) {
      const shift = features.runs[index].from - widened.from;
      labels.set(path.subarray(from + shift, to + shift), from);
    }
  }
  return removeFlicker(labels, series.runs);
}

function batchesOf(runs: readonly Span[]): Piece[][] {
  const batches: Piece[][] = [];
  for (const run of runs) {
    for (const { from, to } of piecesOf(run, BATCH_ROWS)) {
      const widened = { from: Math.max(run.from, from - MARGIN_ROWS), to: Math.min(run.to, to + MARGIN_ROWS) };
      const open = batches.at(-1);
      if (open && to - open[0].from <= BATCH_ROWS) open.push({ from, to, widened });
      else batches.push([{ from, to, widened }]);
    }
  }
  return batches;
}
