/** Rows of numbers, in unbroken runs: one run for each trace, or for each stretch between its gaps. */
export interface Series {
  readonly width: number;
  /** rows × width */
  readonly values: Float32Array;
  readonly runs: readonly Span[];
}

/** The rows from `from` up to, but not including, `to`. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

export type NumberTable = readonly (readonly number[])[];

export function rowCountOf(series: Series): number {
  return series.runs.at(-1)?.to ?? 0;
}

/** Runs of these lengths, one after another. */
export function runsOfLengths(lengths: readonly number[]): Span[] {
  let to = 0;
  return lengths.map((length) => {
    to += length;
    return { from: to - length, to };
  });
}

/** A series of zeros with the same runs. */
export function blankLike(series: Series, width: number): Series {
  return { width, values: new Float32Array(rowCountOf(series) * width), runs: series.runs };
}

export function rowOf({ values, width }: Series, row: number): Float32Array {
  return values.subarray(row * width, (row + 1) * width);
}

export function columnOf(series: Series, column: number): Float32Array {
  const values = new Float32Array(rowCountOf(series));
  for (let row = 0; row < values.length; row++) values[row] = series.values[row * series.width + column];
  return values;
}

/** A copy of these spans, each as a run of its own. */
export function excerpt({ values, width }: Series, spans: readonly Span[]): Series {
  const runs = runsOfLengths(spans.map(({ from, to }) => to - from));
  const copy = new Float32Array((runs.at(-1)?.to ?? 0) * width);
  for (const [index, { from, to }] of spans.entries()) {
    copy.set(values.subarray(from * width, to * width), runs[index].from * width);
  }
  return { width, values: copy, runs };
}

/** The span in pieces of `length` rows; the last may be shorter. */
export function piecesOf({ from, to }: Span, length: number): Span[] {
  return Array.from({ length: Math.ceil((to - from) / length) }, (_, piece) => ({
    from: from + piece * length,
    to: Math.min(to, from + (piece + 1) * length),
  }));
}

export function sideBySide(left: Series, right: Series): Series {
  const joined = blankLike(left, left.width + right.width);
  for (let row = 0; row < rowCountOf(left); row++) {
    joined.values.set(rowOf(left, row), row * joined.width);
    joined.values.set(rowOf(right, row), row * joined.width + left.width);
  }
  return joined;
}

/** Each row becomes the mean of the rows within `reach` of it in its run. */
export function rollingMean(series: Series, reach: number): Series {
  const { width, values } = series;
  const means = blankLike(series, width);
  for (const { from, to } of series.runs) {
    for (let column = 0; column < width; column++) {
      let [low, high, total] = [from, from, 0];
      for (let row = from; row < to; row++) {
        while (high < Math.min(to, row + reach + 1)) total += values[high++ * width + column];
        while (low < row - reach) total -= values[low++ * width + column];
        means.values[row * width + column] = total / (high - low);
      }
    }
  }
  return means;
}

/** The stretches of one label, in order. None crosses from a run to the next. */
export function visitsOf(labels: Int32Array, runs: readonly Span[]): Span[] {
  const visits: Span[] = [];
  for (const run of runs) {
    let from = run.from;
    for (let to = from + 1; to <= run.to; to++) {
      if (to < run.to && labels[to] === labels[from]) continue;
      visits.push({ from, to });
      from = to;
    }
  }
  return visits;
}

/** A briefer visit is taken for a spike, or for the rows between two phases. */
export const SHORTEST_VISIT_ROWS = 3;

/**
 * A visit too brief to be a phase joins the lasting visit before it, or else the one after. `labels` is changed in
 * place.
 */
export function removeFlicker(labels: Int32Array, runs: readonly Span[]): Int32Array {
  for (const run of runs) {
    const visits = visitsOf(labels, [run]);
    const longest = visits.reduce((best, visit) => (visit.to - visit.from > best.to - best.from ? visit : best));
    const lasts = ({ from, to }: Span): boolean => to - from >= SHORTEST_VISIT_ROWS;
    let label = labels[(visits.find(lasts) ?? longest).from];
    for (const visit of visits) {
      if (lasts(visit)) label = labels[visit.from];
      else labels.fill(label, visit.from, visit.to);
    }
  }
  return labels;
}
