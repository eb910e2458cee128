import { evidenceOf } from '../advice/evidence';
import { ModelledSpace } from '../advice/modelled-space';
import { refinedBeliefs } from '../advice/refine';
import { measuredMediansOf } from '../advice/sample-groups';
import { searchSpace } from '../advice/search';
import type { HeldOut } from '../models/model';
import { quantile } from '../numerics/statistics';
import type { Best, FindingWarning, MetricFindings } from '../study/findings';
import { measuredMetrics } from '../study/sample';
import type { Metric, Problem } from '../study/study';
import { formatNumber, formatPercent } from '../text/quantities';
import { CrossCheck } from './cross-check';
import { findDrift, hasSignal, heldOutErrorOf, residualsOf } from './held-out';
import { importanceOf } from './importance';
import { metricWarnings } from './metric-warnings';
import { type Outliers, outliersOf } from './outliers';
import { examinePriors } from './prior-trust';
import { rulesOf } from './rules';
import { MetricSurface } from './surface';

/** All that a model says of one metric, which some deployment must have measured. */
export function examineMetric(
  problem: Problem,
  modelled: ModelledSpace,
  metric: Metric,
): { findings: MetricFindings; warnings: FindingWarning[] } {
  const { regressor } = modelled.model.fits[metric.name];
  const heldOut = heldOutErrorOf(modelled.model, metric.name);
  const drift = findDrift(problem, modelled.model, metric.name);
  const steady = drift ? new ModelledSpace(drift.steadyModel) : modelled;
  const { outliers, ...explained } = explain(steady, metric.name, drift?.leftover);
  const ofPriors = examinePriors(problem, modelled.model, metric);
  const findings = {
    better: metric.better,
    regressor,
    heldOutError: heldOut && { typical: heldOut.typicalError, nmse: heldOut.nmse },
    accuracy: [describeAccuracy(heldOut), ofPriors?.text].filter(Boolean).join(' '),
    ...(ofPriors && { priors: ofPriors.priors }),
    best: bestOf(modelled, metric),
    ...explained,
  };
  const hasEffects = findings.importance.some(({ share }) => share > 0);
  return { findings, warnings: metricWarnings({ modelled: steady, metric: metric.name, drift, hasEffects, outliers }) };
}

function explain(
  modelled: ModelledSpace,
  metric: string,
  leastDeviation = 0,
): Pick<MetricFindings, 'importance' | 'rules'> & { outliers: Outliers } {
  const residuals = residualsOf(modelled.model, metric);
  const surface = new MetricSurface(modelled, metric, residuals?.scale ?? modelled.model.fits[metric].target.scale);
  const outliers = outliersOf(surface, residuals);
  const check = new CrossCheck(surface, new Set(outliers.wild.map(({ sample }) => sample)));
  const { witnesses } = check;
  // Among the runs that finished, the largest effect may not show at all.
  const evidence = witnesses.some(({ isBound }) => isBound)
    ? {
        samples: witnesses,
        measured: witnesses.map((each) => each.measured),
        predicted: witnesses.map((each) => each.predicted),
      }
    : residuals;
  const importance = importanceOf({
    surface,
    check,
    hasSignal: evidence !== undefined && hasSignal(evidence),
    leastDeviation,
  });
  return { importance, rules: rulesOf(surface, check, importance), outliers };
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
  const all = [...modelled.sampleGroups.values()].filter(({ ok }) => ok.length > 0);
  // A reused sample may lie outside the space, and is the best only when nothing in the space has run.
  const inSpace = all.filter(({ configuration }) => modelled.space.validPointOf(configuration));
  const measured = (inSpace.length > 0 ? inSpace : all).flatMap(({ configuration, ok }) =>
    ok.map((sample) => ({ configuration, value: measuredMetrics(sample)[metric.name] })),
  );
  const verified = inSpace
    .filter(({ configuration, isVerified }) => isVerified && evidenceOf(modelled, configuration) === 'verified')
    .map((group) => ({ configuration: group.configuration, value: measuredMediansOf(group)[metric.name] }));
  return { measured: bestAmong(measured), predicted: bestPredicted(modelled, metric), verified: bestAmong(verified) };
}

function bestPredicted(modelled: ModelledSpace, metric: Metric): MetricFindings['best']['predicted'] {
  const [best] = searchSpace(modelled, {
    given: {},
    evaluate: (configurations) => modelled.lossesIn(metric, configurations),
    compare: (left, right) => left.loss - right.loss || 0,
  });
  if (!Number.isFinite(best?.loss)) return undefined;
  const { configuration } = best;
  const [{ value, low, high }] = refinedBeliefs(modelled, metric.name, [configuration]);
  return { configuration, value, low, high, evidence: evidenceOf(modelled, configuration) };
}
