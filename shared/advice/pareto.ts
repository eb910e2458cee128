import type { Model } from '../models/model';
import { evenlyChosen } from '../numerics/vectors';
import { evaluateNumber, parseExpression } from '../space/expression';
import type { ParetoFront } from '../study/findings';
import type { Metric } from '../study/study';
import { evidenceOf } from './evidence';
import type { Loss, ModelledSpace } from './modelled-space';
import { refinedBeliefs } from './refine';
import { searchSpace } from './search';

/** The front is thinned to this many points, since it is part of the workflow's result. */
const MOST_POINTS = 30;
/** A costlier configuration must be better by this fraction to be on the front. */
const LEAST_IMPROVEMENT = 0.01;

type PricedConfiguration = Loss & { readonly cost: number };

/** Hourly cost against a metric, under the goal's `given`: by default the first that the goal, or the study, names. */
export function paretoFront(modelled: ModelledSpace, metric = tradedMetric(modelled.model)): ParetoFront | undefined {
  const { model } = modelled;
  if (model.cost === undefined) return undefined;
  const hourly = parseExpression(model.cost);
  const withCost = (each: Loss): PricedConfiguration => ({ ...each, cost: evaluateNumber(hourly, each.configuration) });
  const priced = searchSpace(modelled, {
    given: model.goal?.given ?? {},
    evaluate: (configurations) => modelled.lossesIn(metric, configurations).map(withCost),
    compare: (left, right) => left.loss - right.loss || left.cost - right.cost,
    parentsAmong: frontOf,
  });
  const front = evenlyChosen(frontOf(priced), MOST_POINTS);
  const configurations = front.map(({ configuration }) => configuration);
  const points = refinedBeliefs(modelled, metric.name, configurations).map(({ value, low, high }, index) => {
    const { configuration, cost } = front[index];
    return { configuration, cost, value, low, high, evidence: evidenceOf(modelled, configuration) };
  });
  return { metric: metric.name, points };
}

function tradedMetric({ goal, metrics }: Model): Metric {
  const names = (goal ? [goal.objective, ...goal.require] : []).flatMap((source) => parseExpression(source).names);
  return names.flatMap((name) => metrics.filter((metric) => metric.name === name))[0] ?? metrics[0];
}

function frontOf(priced: readonly PricedConfiguration[]): PricedConfiguration[] {
  const front: PricedConfiguration[] = [];
  const byCost = priced
    .filter(({ cost, loss }) => Number.isFinite(cost) && Number.isFinite(loss))
    .sort((left, right) => left.cost - right.cost || left.loss - right.loss);
  for (const candidate of byCost) {
    const last = front.at(-1);
    if (!last || candidate.loss < last.loss - LEAST_IMPROVEMENT * Math.abs(last.loss)) front.push(candidate);
  }
  return front;
}
