import { Criteria } from '../advice/criteria';
import { estimatorOf } from '../models/prior';
import { type Point, pointKey } from '../space/box';
import type { Configuration } from '../space/dimension';
import type { Prior } from '../study/prior';
import type { SamplingRound } from './sampling-round';

/** How many of a study's first deployments its priors choose. Tuned by `npm run bench:tuning -- DIR --only prior`. */
const STARTS = 2;
/** A prior ranks its own configurations, and this many others. */
const POOL = 1000;

/** Takes up to `count` points that the priors, in turns, expect to be best for the goal. Only a study's first are theirs. */
export function priorStarts(round: SamplingRound, count: number): Point[] {
  const { goal, cost, metrics, priors = [] } = round.problem;
  if (!goal) return [];
  const criteria = new Criteria(goal, cost);
  const aims = metrics.filter(({ name }) => criteria.objectiveExpression.names.includes(name));
  const able = priors.filter(({ fits }) => aims.every(({ name }) => Object.hasOwn(fits, name)));
  const explored = round.samples.filter(({ purpose }) => purpose === 'explore').length;
  const left = able.length > 0 ? Math.min(count, Math.max(STARTS, able.length) - explored) : 0;
  const points: Point[] = [];
  for (let turn = explored; turn < explored + left; turn++) {
    const best = ranking(round, criteria, able[turn % able.length]).find((point) => round.take(point));
    if (best) points.push(best);
  }
  return points;
}

/** What the prior expects to meet the requirements comes first, by its objective. */
function ranking(round: SamplingRound, criteria: Criteria, prior: Prior): Point[] {
  const { space, problem } = round;
  const { given } = criteria.goal;
  const own = space.validPointsOf(prior.configurations.map((configuration) => ({ ...configuration, ...given })));
  const points = [...new Map([...own, ...round.drawUniformly(POOL)].map((point) => [pointKey(point), point])).values()];
  const configurations = points.map((point) => space.configurationAt(point));
  const estimators = Object.keys(prior.fits).map((metric) => estimatorOf(prior, metric));
  const metricsAt = (configuration: Configuration): Record<string, number> =>
    Object.fromEntries(estimators.map((estimator) => [estimator.metric, estimator.valueAt(configuration)]));
  const baseline = problem.baseline && { configuration: problem.baseline, metrics: metricsAt(problem.baseline) };
  return configurations
    .map((configuration, row) => {
      const scope = criteria.scopeOf(configuration, metricsAt(configuration), baseline);
      return { row, shortfall: criteria.shortfall(scope), loss: criteria.loss(scope) };
    })
    .filter(({ row, loss }) => Number.isFinite(loss) && criteria.isGiven(configurations[row]))
    .sort((left, right) => left.shortfall - right.shortfall || left.loss - right.loss)
    .map(({ row }) => points[row]);
}
