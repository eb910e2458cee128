import type { BestSoFar } from '../study/findings';
import type { Sample } from '../study/sample';
import type { Goal, Metric, Problem } from '../study/study';
import { Criteria } from './criteria';
import { groupSamples, mediansOf } from './sample-groups';

/** By measurements alone, so it takes no model. Undefined until something has met the goal. */
export function bestSoFar(
  problem: Pick<Problem, 'goal' | 'metrics' | 'cost'>,
  samples: readonly Sample[],
): BestSoFar | undefined {
  const goal = problem.goal ?? goalOfMetric(problem.metrics[0]);
  const criteria = new Criteria(goal, problem.cost);
  const [best] = [...groupSamples(samples).values()]
    .filter(({ ok, hasFailed, configuration }) => ok.length > 0 && !hasFailed && criteria.isGiven(configuration))
    .map((group) => ({ group, scope: criteria.scopeOf(group.configuration, mediansOf(group)) }))
    .map(({ group, scope }) => ({ group, scope, loss: criteria.loss(scope) }))
    .filter(({ scope, loss }) => Number.isFinite(loss) && criteria.isMet(scope))
    .sort((left, right) => left.loss - right.loss || right.group.ok.length - left.group.ok.length);
  return (
    best && {
      configuration: best.group.configuration,
      objective: goal.objective,
      value: criteria.objective(best.scope),
      evidence: best.group.isVerified ? 'verified' : 'measured',
    }
  );
}

function goalOfMetric({ name, better }: Metric): Goal {
  return {
    direction: better === 'lower' ? 'minimize' : 'maximize',
    objective: name,
    require: [],
    given: {},
    verify: 0,
  };
}
