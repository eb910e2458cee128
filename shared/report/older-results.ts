import { groupSamples } from '../advice/sample-groups';
import { failuresOf } from '../findings/failure-causes';
import { deploymentWarnings } from '../findings/study-warnings';
import type { Model } from '../models/model';
import { configurationKey } from '../space/dimension';
import type { Findings, MetricFindings } from '../study/findings';
import { isCutOff } from '../study/sample';

/** Adds what a result of 0.1.0 lacks and its samples can tell. A later result comes back the same. */
export function upToDate<Result extends Findings>(result: Result, model: Model): Result {
  const metrics = Object.entries(result.metrics).map(([name, metric]) => [name, withEvidence(metric, model)]);
  return { ...withFailureCauses(result, model), metrics: Object.fromEntries(metrics) };
}

function withEvidence(metric: MetricFindings, { samples }: Model): MetricFindings {
  const { predicted } = metric.best;
  if (!predicted || predicted.evidence) return metric;
  const hasRun = groupSamples(samples).get(configurationKey(predicted.configuration))?.ok.length;
  return {
    ...metric,
    best: { ...metric.best, predicted: { ...predicted, evidence: hasRun ? 'measured' : 'predicted' } },
  };
}

/** The warning about failures is made again too, since it did not quote the error. */
function withFailureCauses<Result extends Findings>(result: Result, { space, samples }: Model): Result {
  if (result.failureCauses || samples.every((sample) => sample.status === 'ok' || isCutOff(sample))) return result;
  const quoting = deploymentWarnings(samples).find(({ kind }) => kind === 'failures');
  const warnings = result.warnings.map((warning) => (warning.kind === quoting?.kind ? quoting : warning));
  return { ...result, warnings, failureCauses: failuresOf(space, samples).failureCauses };
}
