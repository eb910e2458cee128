import { Random } from '../numerics/random';
import type { Sample } from '../study/sample';
import type { Problem } from '../study/study';
import { fitFeasibility } from './feasibility';
import { fitMetric, type Recipe } from './fit-metric';
import { type MetricModel, MODEL_VERSION, type Model } from './model';
import { encodingFor, observe } from './observations';

/** Section III-D of the paper: the lowest cross-validated error wins, on the values as they were measured. */
const PAPER_RECIPE: Recipe = {
  scale: 'linear',
  regressors: ['model-tree', 'linear', 'random-forest', 'mlp-committee'],
  margin: () => 1,
};

/**
 * Held-out errors on samples that were chosen for being hard are noisy, and the lowest of several is often luck.
 * So the Gaussian process stands unless another model is clearly better, and the fewer the samples, the more clearly.
 */
const DEFAULT_RECIPE: Recipe = {
  scale: 'log',
  regressors: ['gaussian-process', 'model-tree', 'linear', 'random-forest'],
  margin: (sampleCount) => 1.2 + 100 / sampleCount,
};

export function recipeFor({ sampler }: Problem): Recipe {
  return sampler.name === 'dta-paper' ? PAPER_RECIPE : DEFAULT_RECIPE;
}

/** CREATEMODEL of Algorithm 1. */
export function fitModel(problem: Problem, samples: readonly Sample[]): Model {
  const { name, space, metrics, cost, goal, seed } = problem;
  const recipe = recipeFor(problem);
  const encoding = encodingFor(space, samples, recipe.scale);
  const fits = metrics.flatMap((metric): [string, MetricModel][] => {
    const observations = observe(samples, metric.name, encoding, recipe.scale);
    return observations ? [[metric.name, fitMetric(observations, recipe, new Random(seed, 'fit'))]] : [];
  });
  return {
    format: 'sonde-model',
    version: MODEL_VERSION,
    name,
    space,
    metrics,
    cost,
    goal,
    inputScale: recipe.scale,
    samples: samples.map(withoutDeploymentDetails),
    fits: Object.fromEntries(fits),
    feasibility: fitFeasibility(space, samples),
  };
}

/** The store's samples carry timelines and workflow ids, which a model has no use for. */
function withoutDeploymentDetails(sample: Sample): Sample {
  const { configuration, purpose, round, status, metrics, repeats, timeoutSeconds, deployedSeconds, failure } = sample;
  return { configuration, purpose, round, status, metrics, repeats, timeoutSeconds, deployedSeconds, failure };
}
