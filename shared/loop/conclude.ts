import { ModelledSpace } from '../advice/modelled-space';
import { paretoFront } from '../advice/pareto';
import { recommend } from '../advice/recommend';
import { examineMetric } from '../findings/metric-findings';
import { deploymentWarnings, goalWarnings } from '../findings/study-warnings';
import { fitModel } from '../models/fit-model';
import type { Model } from '../models/model';
import { paidSamples, totalSpend } from '../study/budget';
import type { Findings } from '../study/findings';
import { SAMPLE_STATUSES, type Sample } from '../study/sample';
import type { Problem } from '../study/study';

/** Fits the final model, and works out what it says. Any samples will do, even none. */
export function conclude(problem: Problem, samples: readonly Sample[]): { model: Model; findings: Findings } {
  const model = fitModel(problem, samples);
  const modelled = new ModelledSpace(model);
  const paid = paidSamples(samples);
  const hasModel = samples.some(({ status }) => status === 'ok');
  const examined = hasModel
    ? problem.metrics.map((metric) => ({ metric, ...examineMetric(problem, modelled, metric) }))
    : [];
  const recommendation =
    problem.goal &&
    (hasModel ? recommend(model, modelled.predictor, problem.goal) : { goal: problem.goal, alternatives: [] });
  const counts = SAMPLE_STATUSES.map((status) => [status, paid.filter((sample) => sample.status === status).length]);
  const size = modelled.space.size();
  const findings: Findings = {
    name: problem.name,
    counts: Object.fromEntries(counts),
    reused: samples.length - paid.length,
    spaceSize: size.count,
    isSizeEstimated: size.isExact ? undefined : true,
    spaceSizeBounds: size.bounds,
    spent: totalSpend(problem.cost, samples) || undefined,
    metrics: Object.fromEntries(examined.map(({ metric, findings }) => [metric.name, findings])),
    recommendation,
    pareto: hasModel ? paretoFront(modelled) : undefined,
    warnings: [
      ...deploymentWarnings(samples),
      ...(recommendation && hasModel ? goalWarnings(recommendation) : []),
      ...examined.flatMap(({ warnings }) => warnings),
    ],
  };
  return { model, findings };
}
