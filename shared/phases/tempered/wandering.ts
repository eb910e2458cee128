import { columnOf, rowCountOf, type Series, type Span, visitsOf } from '../base/series';

const VARIANCE_FLOOR = 1e-5;
const FEWEST_ROWS = 8;
/** An autoregression has an intercept, a slope and a variance. */
const PARAMETERS_PER_COLUMN = 3;

/** Sums over a phase's rows, where x is the reading in the row before and y is the row's own. */
type Sums = Record<'rows' | 'x' | 'y' | 'xx' | 'xy' | 'yy', number>;

type Autoregression = Record<'mean' | 'variance' | 'intercept' | 'slope' | 'noise', number>;

/**
 * Whether the phases are more than slowly wandering noise, which any HMM will cut into levels. A first-order
 * autoregression for each phase must beat a single one by the Bayesian information criterion, switches paid for.
 */
export function beatsWandering(series: Series, labels: Int32Array): boolean {
  const rows = rowCountOf(series);
  const phases = new Set(labels).size;
  const visits = visitsOf(labels, series.runs);
  const switches = visits.length - series.runs.length;
  const switchCost = switches * (1 + Math.log(rows / Math.max(1, switches)));
  const choiceCost = visits.length * Math.log(phases);
  const parameterCost = ((phases - 1) * PARAMETERS_PER_COLUMN * Math.log(rows)) / 2;
  const starts = new Set(series.runs.map(({ from }) => from));
  let gain = 0;
  for (let column = 0; column < series.width; column++) {
    const values = columnOf(series, column);
    const single = logLikelihood(values, series.runs, new Int32Array(rows), starts);
    // A column that is alike in every phase keeps one autoregression, and costs nothing.
    gain += Math.max(0, logLikelihood(values, visits, labels, starts) - single - parameterCost);
  }
  return gain > switchCost + choiceCost;
}

/** Constant terms are left out. A visit's first row follows on from the row before or starts afresh, as fits better. */
function logLikelihood(
  values: Float32Array,
  visits: readonly Span[],
  labels: Int32Array,
  starts: ReadonlySet<number>,
): number {
  const fits = new Map([...sumsByPhase(values, visits, labels)].map(([phase, sums]) => [phase, regression(sums)]));
  let total = 0;
  for (const { from, to } of visits) {
    const fit = fits.get(labels[from]);
    if (!fit) continue;
    const following = (row: number): number =>
      logDensity(values[row] - fit.intercept - fit.slope * values[row - 1], fit.noise);
    const afresh = Math.max(logDensity(values[from] - fit.mean, fit.variance), logDensity(values[from], 1));
    total += starts.has(from) ? afresh : Math.max(afresh, following(from));
    for (let row = from + 1; row < to; row++) total += following(row);
  }
  return total;
}

function sumsByPhase(values: Float32Array, visits: readonly Span[], labels: Int32Array): Map<number, Sums> {
  const byPhase = new Map<number, Sums>();
  for (const { from, to } of visits.filter((visit) => visit.to - visit.from > 1)) {
    const sums = byPhase.get(labels[from]) ?? { rows: 0, x: 0, y: 0, xx: 0, xy: 0, yy: 0 };
    byPhase.set(labels[from], sums);
    for (let row = from + 1; row < to; row++) {
      const [x, y] = [values[row - 1], values[row]];
      sums.rows++;
      sums.x += x;
      sums.y += y;
      sums.xx += x * x;
      sums.xy += x * y;
      sums.yy += y * y;
    }
  }
  return byPhase;
}

function regression({ rows, x, y, xx, xy, yy }: Sums): Autoregression {
  const mean = y / rows;
  const variance = yy / rows - mean ** 2 + VARIANCE_FLOOR;
  const covariance = xy / rows - (mean * x) / rows;
  const slope = covariance / (xx / rows - (x / rows) ** 2 + VARIANCE_FLOOR);
  // A line through only a few points would seem a perfect fit.
  const noise = rows < FEWEST_ROWS ? variance : variance - slope * covariance;
  return { mean, variance, intercept: mean - (slope * x) / rows, slope, noise };
}

function logDensity(residual: number, variance: number): number {
  return -(Math.log(variance) + residual ** 2 / variance) / 2;
}
