import { indexOfLargest } from '../../numerics/vectors';
import { excerpt, piecesOf, rowCountOf, type Series, type Span } from '../base/series';

/** This bounds the time that training takes, however long the traces are. */
const MOST_TRAINING_ROWS = 48_000;
const PIECE_ROWS = 1000;
/** This share of the training rows is spread evenly, and the rest is chosen for being unusual. */
const EVEN_SHARE = 0.75;
/** Pieces are compared by the means of stretches this long, so that a brief phase still shows. */
const STRETCH_ROWS = 50;
/** Stepping by the golden ratio spreads picks evenly, and never falls in step with a periodic workload. */
const GOLDEN_STEP = (Math.sqrt(5) - 1) / 2;

/**
 * A series of modest length is used whole. A longer one gives pieces from all over it, and then the pieces least like
 * those, so that a rare phase is not missed.
 */
export function trainingSample(series: Series): Series {
  if (rowCountOf(series) <= MOST_TRAINING_ROWS) return series;
  const pieces = series.runs.flatMap((run) => piecesOf(run, PIECE_ROWS));
  const stretches = pieces.flatMap((piece, index) =>
    piecesOf(piece, STRETCH_ROWS).map((span) => ({ piece: index, centre: centreOf(series, span) })),
  );
  const novelty = new Float64Array(stretches.length).fill(Number.POSITIVE_INFINITY);
  const chosen = new Set<number>();
  for (let pick = 0, rows = 0; rows < MOST_TRAINING_ROWS; pick++) {
    const isEven = rows < EVEN_SHARE * MOST_TRAINING_ROWS;
    const piece = isEven
      ? Math.floor(((pick * GOLDEN_STEP) % 1) * pieces.length)
      : stretches[indexOfLargest(novelty)].piece;
    if (chosen.has(piece) && !isEven) break;
    if (chosen.has(piece)) continue;
    chosen.add(piece);
    rows += pieces[piece].to - pieces[piece].from;
    for (const { centre } of stretches.filter((stretch) => stretch.piece === piece)) {
      for (let at = 0; at < novelty.length; at++)
        novelty[at] = Math.min(novelty[at], distance(centre, stretches[at].centre));
    }
  }
  const kept = pieces.filter((_, piece) => chosen.has(piece));
  return excerpt(series, kept);
}

function centreOf({ values, width }: Series, { from, to }: Span): Float32Array {
  const centre = new Float32Array(width);
  for (let at = from * width; at < to * width; at++) centre[at % width] += values[at] / (to - from);
  return centre;
}

function distance(left: Float32Array, right: Float32Array): number {
  let total = 0;
  for (let at = 0; at < left.length; at++) total += Math.abs(left[at] - right[at]);
  return total;
}
