import { Landscape } from '../advice/landscape';
import type { HeldOut } from '../models/model';
import { predictorOf } from '../models/predictor';
import { quantile } from '../numerics/statistics';
import type { FindingWarning, Importance, MetricFindings, Rule } from '../study/findings';
import type { Metric, Problem } from '../study/study';
import { formatNumber, formatPercent } from '../text/quantities';
import { bestOf } from './best';
import { findDrift } from './drift';
import { hasSignal, residualsOf } from './held-out';
import { importanceOf } from './importance';
import { metricWarnings } from './metric-warnings';
import { rulesOf } from './rules';
import { Surface } from './surface';

/** All that a model says of one metric, which some deployment must have measured. */
export function examineMetric(
  problem: Problem,
  landscape: Landscape,
  metric: Metric,
): { findings: MetricFindings; warnings: FindingWarning[] } {
  const { regressor, heldOut } = landscape.model.fits[metric.name];
  const drift = findDrift(problem, landscape.model, metric.name);
  const steady = drift ? new Landscape(drift.steadyModel, predictorOf(drift.steadyModel)) : landscape;
  const findings = {
    better: metric.better,
    regressor,
    heldOutError: heldOut && { typical: heldOut.typicalError, nmse: heldOut.nmse },
    accuracy: describeAccuracy(heldOut),
    best: bestOf(landscape, metric),
    ...explain(steady, metric.name, drift?.remnant ?? 0),
  };
  const hasEffects = findings.importance.some(({ share }) => share > 0);
  return { findings, warnings: metricWarnings({ landscape: steady, metric: metric.name, drift, hasEffects }) };
}

function explain(landscape: Landscape, metric: string, remnant: number): { importance: Importance[]; rules: Rule[] } {
  const residuals = residualsOf(landscape.model, metric);
  if (!residuals || !hasSignal(residuals)) {
    return { importance: landscape.space.dimensions.map(({ name }) => ({ dimension: name, share: 0 })), rules: [] };
  }
  const surface = new Surface(landscape, metric, residuals.scale);
  const importance = importanceOf(surface, residuals, remnant);
  return { importance, rules: rulesOf(surface, importance) };
}

function describeAccuracy(heldOut: HeldOut | undefined): string {
  if (!heldOut) return 'There are too few samples to hold any out, so the error is unknown.';
  const isPositive = heldOut.points.every(({ measured }) => measured > 0);
  const errors = heldOut.points.map(
    ({ measured, predicted }) => Math.abs(measured - predicted) / (isPositive ? measured : 1),
  );
  const [typical, most] = [0.5, 0.9].map((share) =>
    (isPositive ? formatPercent : formatNumber)(quantile(errors, share)),
  );
  return `On held-out samples the typical error is ${typical}, and 9 in 10 are within ${most}.`;
}
