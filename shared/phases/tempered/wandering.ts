import { columnOf, rowCountOf, type Series, visitsOf } from '../series';

const VARIANCE_FLOOR = 1e-3;
const PARAMETERS_PER_COLUMN = 3;

/**
 * Whether the phases are more than slowly wandering noise, which any HMM will cut into levels. A first-order
 * autoregression for each phase must beat a single one by the Bayesian information criterion, switches paid for.
 */
export function beatsWandering(series: Series, labels: Int32Array): boolean {
  const rows = rowCountOf(series);
  const phases = new Set(labels).size;
  const switches = visitsOf(labels, series.runs).length - series.runs.length;
  const switchCost = switches * (1 + Math.log(rows / Math.max(1, switches)));
  const choiceCost = (switches + series.runs.length) * Math.log(phases);
  const parameterCost = ((phases - 1) * PARAMETERS_PER_COLUMN * series.width * Math.log(rows)) / 2;
  let gain = 0;
  for (let column = 0; column < series.width; column++) {
    const values = columnOf(series, column);
    gain += logLikelihood(values, series, labels) - logLikelihood(values, series, new Int32Array(rows));
  }
  return gain > switchCost + choiceCost + parameterCost;
}

/** Of departures from each phase's mean that carry over to the next row, up to a constant. */
function logLikelihood(values: Float32Array, { runs }: Series, labels: Int32Array): number {
  const size = labels.reduce((most, label) => Math.max(most, label), 0) + 1;
  const phases = Array.from({ length: size }, () => ({ rows: 0, total: 0, now: 0, cross: 0, before: 0 }));
  for (let row = 0; row < values.length; row++) {
    phases[labels[row]].rows++;
    phases[labels[row]].total += values[row];
  }
  for (const { from, to } of runs) {
    let before = 0;
    for (let row = from; row < to; row++) {
      const phase = phases[labels[row]];
      const now = values[row] - phase.total / phase.rows;
      phase.now += now * now;
      phase.cross += now * before;
      phase.before += before * before;
      before = now;
    }
  }
  return phases.reduce((total, { rows, now, cross, before }) => {
    const unexplained = now - (before > 0 ? (cross * cross) / before : 0);
    return rows === 0 ? total : total - (rows / 2) * Math.log(unexplained / rows + VARIANCE_FLOOR);
  }, 0);
}
