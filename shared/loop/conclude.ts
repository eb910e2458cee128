import { ModelledSpace } from '../advice/modelled-space';
import { paretoFront } from '../advice/pareto';
import { advise, withoutMeasurements } from '../baseline/advise';
import { failureWarnings } from '../baseline/controls';
import { withoutDrift } from '../baseline/drift';
import { unprovenChangeWarnings } from '../baseline/unproven-changes';
import { cutoffWarnings } from '../findings/cutoffs';
import { failuresOf } from '../findings/failure-causes';
import { deploymentWarnings } from '../findings/study-warnings';
import { fitModel } from '../models/fit-model';
import type { Model } from '../models/model';
import { withImpliedGoal } from '../study/baseline';
import { paidSamples, totalSpend } from '../study/budget';
import type { Findings, FindingWarning } from '../study/findings';
import { countStatuses, type Sample } from '../study/sample';
import type { Problem } from '../study/study';
import { concludeComparison } from '../verdicts/paired/conclude';
import { isCompared } from '../verdicts/paired/pairs';
import { examineMetrics } from './focus';

/** Fits the final model, and works out what it says. Any samples will do, even none. */
export function conclude(asked: Problem, measured: readonly Sample[]): { model: Model; findings: Findings } {
  const problem = withImpliedGoal(asked);
  const { samples, warnings: machineWarnings } = withoutDrift(problem, measured);
  const model = fitModel(problem, samples);
  const modelled = new ModelledSpace(model);
  const paid = paidSamples(samples);
  // The model knows nothing of pairs, so what it says could contradict a comparison's verdict.
  const hasModel = !problem.compare && samples.some(({ status }) => status === 'ok');
  const advice =
    problem.goal &&
    (hasModel ? advise(model, modelled.predictor, problem.goal) : withoutMeasurements(model, problem.goal));
  const examined = hasModel
    ? examineMetrics(problem, modelled, samples, advice?.recommendation.answer !== undefined)
    : [];
  const metrics = Object.fromEntries(examined.map(({ metric, findings }) => [metric.name, findings]));
  const size = modelled.space.size();
  const findings: Findings = {
    name: problem.name,
    counts: countStatuses(paid),
    reused: samples.length - paid.length,
    spaceSize: size.count,
    isSizeEstimated: size.isExact ? undefined : true,
    spaceSizeBounds: size.bounds,
    spent: totalSpend(problem.cost, samples) || undefined,
    metrics,
    ...failuresOf(problem.space, samples),
    recommendation: advice?.recommendation,
    baseline: advice?.baseline,
    comparison: isCompared(problem) ? concludeComparison(problem, samples) : undefined,
    pareto: hasModel ? paretoFront(modelled) : undefined,
    warnings: [
      ...failureWarnings(samples),
      ...deploymentWarnings(samples),
      ...cutoffWarnings(problem.space, samples, advice?.recommendation),
      ...(advice?.warnings ?? []),
      ...machineWarnings,
      ...unprovenChangeWarnings(advice?.baseline, metrics),
      ...examined.flatMap(({ warnings }) => warnings),
    ],
  };
  return { model, findings };
}

const TRYING_ONE = '"sonde deploy" runs one configuration.';
/** These apply only where Sonde runs the steps and stores the samples, and not to a table or a function. */
const TIPS: Readonly<Record<string, string>> = {
  'no-model': TRYING_ONE,
  'baseline-failed': TRYING_ONE,
  unverified: TRYING_ONE,
  failures: 'A step that exits 78 marks a configuration as infeasible.',
  'wild-samples': '"sonde logs" shows what the steps printed.',
  'small-budget': '"sonde run --more N" keeps these samples.',
} satisfies Partial<Record<FindingWarning['kind'], string>>;

/** `conclude` for a study that Sonde has deployed. Its warnings also name the commands that help. */
export function concludeDeployed(problem: Problem, samples: readonly Sample[]): ReturnType<typeof conclude> {
  const { model, findings } = conclude(problem, samples);
  const warnings = findings.warnings.map(({ kind, message }) => ({
    kind,
    message: [message, TIPS[kind]].filter(Boolean).join(' '),
  }));
  return { model, findings: { ...findings, warnings } };
}
