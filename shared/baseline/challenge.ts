import { Criteria } from '../advice/criteria';
import type { GoalEvaluator } from '../advice/goal-evaluator';
import { seriesOf } from '../advice/sample-groups';
import type { Configuration } from '../space/dimension';
import { LEAST_PAIRS } from '../study/baseline';
import type { Choice, Sample } from '../study/sample';
import type { Goal, Problem } from '../study/study';
import { LeastChange } from './least-change';
import { nextPairs, rejectionOf } from './pairs';

/**
 * The next pairs, within the `left` deployments that verify. None when nothing is worth holding against the baseline.
 * A challenger is chosen before its first pair, and keeps its place unless it is plainly out. So its pairs play no
 * part in choosing it, and their interval is free of the winner's curse.
 */
export function choosePairs(
  problem: Problem,
  baseline: Configuration,
  samples: readonly Sample[],
  left: number,
  fitEvaluator: () => GoalEvaluator | undefined,
): Choice[] {
  const criteria = new Criteria(problem.goal as Goal, problem.cost);
  const series = seriesOf(samples);
  const rejected = series.filter((each) => rejectionOf(criteria, each, samples));
  const room = Math.floor(left / 2);
  const count = Math.min(room, Math.ceil((problem.sampler.batch ?? problem.parallel) / 2));
  const last = series.at(-1);
  if (last?.isOpen && !rejected.includes(last)) {
    return nextPairs(baseline, last.configuration, problem.seed, last.pairs.length, count);
  }

  // The first challenger gets its pairs even if it looks worse, so that "keep what you have" is measured too.
  const isFirst = series.length === 0;
  const evaluator = room >= (isFirst ? 1 : LEAST_PAIRS) ? fitEvaluator() : undefined;
  if (!evaluator) return [];
  const choice = new LeastChange(
    evaluator,
    baseline,
    rejected.map(({ configuration }) => configuration),
  );
  const challenger = choice.challenger();
  if (!challenger || !(isFirst || choice.gainOf(challenger) > 0)) return [];
  return nextPairs(baseline, challenger.configuration, problem.seed, 0, count);
}
