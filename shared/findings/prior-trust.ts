import { fitModel } from '../models/fit-model';
import { Posterior, type Process } from '../models/gaussian-process/posterior';
import type { Model } from '../models/model';
import { encodingWithPriors, priorsOn } from '../models/prior';
import { clamp, variance } from '../numerics/statistics';
import { configurationKey } from '../space/dimension';
import type { Prior, PriorFindings } from '../study/prior';
import type { Metric, Problem } from '../study/study';
import { formatPercent } from '../text/quantities';
import { heldOutErrorOf } from './held-out';

/** A weight must be this many of its deviations from 0 for a verdict. `npm run bench:tuning` counts the false ones. */
const LEAST_Z = 3;

/** How far a metric's model relies on each prior that has the metric, and that in words. Undefined when none has it. */
export function examinePriors(
  problem: Problem,
  model: Model,
  metric: Metric,
): { priors: PriorFindings[]; text: string } | undefined {
  const used = priorsOn(metric.name, model.priors);
  if (used.length === 0) return undefined;
  const trusts = trustsOf(model, metric.name);
  const priors = used.map(({ from }, index): PriorFindings => ({ from, ...(trusts[index] ?? UNUSED) }));
  const alone = fitModel({ ...problem, metrics: [metric], priors: undefined }, model.samples);
  const error = heldOutErrorOf(alone, metric.name)?.typicalError;
  const isPositive = model.fits[metric.name].heldOut?.points.every(({ measured }) => measured > 0);
  const comparison =
    error !== undefined && isPositive ? [`With no prior the typical error is ${formatPercent(error)}.`] : [];
  const overlaps = used
    .filter((prior) => holdsReused(prior, model, metric.name))
    .map(({ from }) => `Some reused samples are in ${from} too, which flatters these figures. List it only once.`);
  return { priors, text: [...comparison, ...priors.map(describeTrust), ...overlaps].join(' ') };
}

/** A sample that the prior has seen is not truly held out. */
function holdsReused({ configurations, fits }: Prior, { samples }: Model, metric: string): boolean {
  const seen = new Set(configurations.map((each, row) => `${fits[metric].values[row]} ${configurationKey(each)}`));
  return samples.some(
    ({ purpose, configuration, metrics }) =>
      purpose === 'reuse' && seen.has(`${metrics[metric]} ${configurationKey(configuration)}`),
  );
}

type Trust = Omit<PriorFindings, 'from'>;

const UNUSED: Trust = { trust: 0, verdict: 'unproven' };

/** Empty when another regressor, which takes no prior, did better than the Gaussian process. */
function trustsOf(model: Model, metric: string): Trust[] {
  const { regressor, learned, heldOut, widening } = model.fits[metric];
  if (regressor !== 'gaussian-process') return [];
  const process = learned as Process;
  const posterior = new Posterior(process, encodingWithPriors(model, model.samples, model.inputScale).columns);
  return (process.priorCells ?? []).map(({ cell }) => {
    const { weight, deviation } = posterior.weightOf(cell);
    const share = weight ** 2 * variance(process.rows.map((row) => row[cell]));
    const isClear = heldOut !== undefined && Math.abs(weight) > LEAST_Z * widening * deviation;
    const verdict = isClear ? (weight > 0 ? 'trusted' : 'contradicted') : 'unproven';
    return { trust: weight > 0 ? clamp(share, 0, 1) : 0, verdict };
  });
}

function describeTrust({ from, trust, verdict }: PriorFindings): string {
  if (verdict === 'contradicted') return `The prior ${from} is not trusted: the samples run against it.`;
  const share = `about ${Math.round(100 * trust)}% of the variation`;
  return verdict === 'trusted'
    ? `The prior ${from} is trusted: the model takes ${share} from it.`
    : `The prior ${from} is unproven: the samples do not show how far to trust it. The model takes ${share} from it.`;
}
