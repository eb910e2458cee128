import { Random } from '../numerics/random';
import { mean } from '../numerics/statistics';
import { indexOfLargest } from '../numerics/vectors';
import type { Scale } from '../space/encoding';
import { isCutOff, type Sample } from '../study/sample';
import { type Problem, SAMPLER_CAPABILITIES } from '../study/study';
import { crossValidate, foldsOf, heldOutOf, wideningFor } from './cross-validation';
import { type Observations, observe } from './data/observations';
import { restore } from './data/target';
import { fitFeasibility } from './feasibility';
import { fixedValues, type MetricModel, MODEL_VERSION, type Model } from './model';
import { encodingWithPriors } from './prior';
import { REGRESSORS, type RegressorName } from './regressors/kinds';

/** Which models are tried, and how one is chosen. */
interface ModelSelection {
  /** Of the dimensions, and of each metric that allows it. */
  readonly scale: Scale;
  /** The first is the favourite. */
  readonly regressors: readonly RegressorName[];
  /** Another's cross-validated error must be this many times lower to displace the favourite. */
  readonly margin: (sampleCount: number) => number;
}

/** With too few samples to hold any out, intervals are this much wider than the regressor's own. */
const UNCHECKED_WIDENING = 2;

/** Section III-D of the paper: the lowest cross-validated error wins, on the values as they were measured. */
const PAPER_SELECTION: ModelSelection = {
  scale: 'linear',
  regressors: ['model-tree', 'linear', 'random-forest', 'mlp-committee'],
  margin: () => 1,
};

/**
 * Held-out errors on samples that were chosen for being hard are noisy, and the lowest of several is often luck.
 * So the Gaussian process stands unless another model is clearly better, and the fewer the samples, the more clearly.
 * The margin is tuned by `npm run bench:accuracy`.
 */
const DEFAULT_SELECTION: ModelSelection = {
  scale: 'log',
  regressors: ['gaussian-process', 'model-tree', 'linear', 'random-forest'],
  margin: (sampleCount) => 1.2 + 100 / sampleCount,
};

export function selectionFor({ sampler }: Problem): ModelSelection {
  return SAMPLER_CAPABILITIES[sampler.name].usesPaperModels ? PAPER_SELECTION : DEFAULT_SELECTION;
}

/** CREATEMODEL of Algorithm 1. */
export function fitModel(problem: Problem, samples: readonly Sample[]): Model {
  const { name, space, metrics, cost, goal, baseline, seed } = problem;
  const priors = (problem.priors ?? []).filter(({ fits }) => metrics.some(({ name }) => Object.hasOwn(fits, name)));
  const selection = selectionFor(problem);
  const encoding = encodingWithPriors(problem, samples, selection.scale);
  const hasFixedFact = Object.keys(fixedValues(space.dimensions, samples)).some((name) => goal && name in goal.given);
  const fits = metrics.flatMap((metric): [string, MetricModel][] => {
    const observations = observe(samples, metric.name, encoding, selection.scale);
    // No other regressor can learn from a bound, or is unsure of a given dimension's other values.
    const regressors =
      observations?.data.bounds || hasFixedFact ? (['gaussian-process'] as const) : selection.regressors;
    return observations
      ? [[metric.name, fitMetric(observations, { ...selection, regressors }, new Random(seed, 'fit'))]]
      : [];
  });
  return {
    format: 'sonde-model',
    version: priors.length > 0 || samples.some(isCutOff) ? MODEL_VERSION : 1,
    name,
    space,
    metrics,
    cost,
    goal,
    baseline,
    ...(priors.length > 0 && { priors }),
    inputScale: selection.scale,
    samples: samples.map(withoutDeploymentDetails),
    fits: Object.fromEntries(fits),
    feasibility: fitFeasibility(space, samples),
  };
}

/** The store's samples carry timelines and workflow ids, which a model has no use for. */
function withoutDeploymentDetails(sample: Sample): Sample {
  const { configuration, purpose, round, status, metrics, repeats, timeoutSeconds, deployedSeconds, failure } = sample;
  const kept = { configuration, purpose, round, status, metrics, repeats, timeoutSeconds, deployedSeconds, failure };
  return sample.asMeasured ? { ...kept, asMeasured: sample.asMeasured } : kept;
}

function fitMetric({ values, target, data }: Observations, selection: ModelSelection, random: Random): MetricModel {
  const fit = (regressor: RegressorName): Pick<MetricModel, 'regressor' | 'learned' | 'target'> => ({
    regressor,
    learned: REGRESSORS[regressor].fit(data, random),
    target,
  });
  const folds = foldsOf(data, random);
  if (!folds) return { ...fit(selection.regressors[0]), widening: UNCHECKED_WIDENING };

  const heldOut = selection.regressors.map((name) => crossValidate(REGRESSORS[name], data, folds, random));
  const errors = heldOut.map(({ means }) => mean(data.targets.map((value, row) => (value - means[row]) ** 2)));
  const best = indexOfLargest(
    errors.map((error, index) => -error * (index === 0 ? 1 : selection.margin(values.length))),
  );
  const predicted = heldOut[best].means.map((value) => restore(target, value));
  return {
    ...fit(selection.regressors[best]),
    widening: wideningFor(data.targets, heldOut[best]),
    heldOut: heldOutOf(values, predicted),
  };
}
