import { ModelledSpace } from '../advice/modelled-space';
import { mediansOf, valuesOf } from '../advice/sample-groups';
import { searchSpace } from '../advice/search';
import type { HeldOut } from '../models/model';
import { quantile } from '../numerics/statistics';
import type { Best, FindingWarning, MetricFindings } from '../study/findings';
import type { Metric, Problem } from '../study/study';
import { formatNumber, formatPercent } from '../text/quantities';
import { findDrift, hasSignal, residualsOf } from './held-out';
import { metricWarnings } from './metric-warnings';
import { rulesOf } from './rules';
import { importanceOf, MetricSurface } from './surface';

/** All that a model says of one metric, which some deployment must have measured. */
export function examineMetric(
  problem: Problem,
  modelled: ModelledSpace,
  metric: Metric,
): { findings: MetricFindings; warnings: FindingWarning[] } {
  const { regressor, heldOut } = modelled.model.fits[metric.name];
  const drift = findDrift(problem, modelled.model, metric.name);
  const steady = drift ? new ModelledSpace(drift.steadyModel) : modelled;
  const findings = {
    better: metric.better,
    regressor,
    heldOutError: heldOut && { typical: heldOut.typicalError, nmse: heldOut.nmse },
    accuracy: describeAccuracy(heldOut),
    best: bestOf(modelled, metric),
    ...explain(steady, metric.name, drift?.leftover),
  };
  const hasEffects = findings.importance.some(({ share }) => share > 0);
  return { findings, warnings: metricWarnings({ modelled: steady, metric: metric.name, drift, hasEffects }) };
}

function explain(modelled: ModelledSpace, metric: string, leftover = 0): Pick<MetricFindings, 'importance' | 'rules'> {
  const residuals = residualsOf(modelled.model, metric);
  if (!residuals || !hasSignal(residuals)) {
    return { importance: modelled.space.dimensions.map(({ name }) => ({ dimension: name, share: 0 })), rules: [] };
  }
  const surface = new MetricSurface(modelled, metric, residuals.scale);
  const importance = importanceOf(surface, residuals, leftover);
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

/** Three answers to "which is best?". They differ when a measurement was lucky, or the best was never deployed. */
function bestOf(modelled: ModelledSpace, metric: Metric): MetricFindings['best'] {
  const sign = metric.better === 'lower' ? 1 : -1;
  const bestAmong = (options: Best[]): Best => options.sort((left, right) => sign * (left.value - right.value))[0];
  const sampleGroups = [...modelled.sampleGroups.values()];
  const measured = sampleGroups.flatMap(({ configuration, ok }) =>
    valuesOf(ok, metric.name).map((value) => ({ configuration, value })),
  );
  const verified = sampleGroups
    .filter(({ isVerified, hasFailed }) => isVerified && !hasFailed)
    .map((group) => ({ configuration: group.configuration, value: mediansOf(group)[metric.name] }));
  return { measured: bestAmong(measured), predicted: bestPredicted(modelled, metric), verified: bestAmong(verified) };
}

function bestPredicted(modelled: ModelledSpace, metric: Metric): MetricFindings['best']['predicted'] {
  const [best] = searchSpace(modelled, {
    given: {},
    evaluate: (configurations) => modelled.lossesIn(metric, configurations),
    compare: (left, right) => left.loss - right.loss || 0,
  });
  if (!Number.isFinite(best?.loss)) return undefined;
  const [{ value, low, high }] = modelled.predictor.believe(metric.name, [best.configuration]);
  return { configuration: best.configuration, value, low, high };
}
