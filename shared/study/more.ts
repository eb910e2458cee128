import { sum } from '../numerics/statistics';
import { totalSpend } from './budget';
import { essenceOf } from './reuse';
import { countStatuses, type Sample, type StatusCounts } from './sample';
import type { Budget, Study } from './study';

/** Asks for further deployments after those of an ended study. */
export interface More {
  /** The id of the ended study. */
  readonly from: string;
  readonly deployments: number;
}

/** What a study that goes on from another has spent before it starts. */
export interface HeadStart {
  readonly round: number;
  readonly counts: StatusCounts;
  readonly cost: number;
  readonly timeMs: number;
}

/** Whether two studies ask the same question of the same application, whatever they may spend on it. */
export function isSameQuestion(left: Study, right: Study): boolean {
  const [first, second] = [left, right].map((study) =>
    essenceOf({
      ...study,
      name: '',
      budget: { deployments: 0 },
      goal: study.goal && { ...study.goal, verify: 0 },
      notify: undefined,
    }),
  );
  return first === second;
}

export function headStartOf({ cost, parallel }: Study, samples: readonly Sample[]): HeadStart {
  return {
    round: samples.at(-1)?.round ?? 0,
    counts: countStatuses(samples),
    cost: totalSpend(cost, samples),
    timeMs: Math.round((1000 * sum(samples.map(({ deployedSeconds = 0 }) => deployedSeconds))) / parallel),
  };
}

/**
 * The study with a budget for `deployments` after those of its head start. Its caps on time and cost apply afresh.
 * A target error is dropped, since it may be what ended the earlier study.
 */
export function withMore(study: Study, deployments: number, { counts, cost, timeMs }: HeadStart): Study {
  const { goal, budget: written } = study;
  const budget: Budget = {
    deployments: sum(Object.values(counts)) + deployments,
    timeMs: written.timeMs && written.timeMs + timeMs,
    cost: written.cost && written.cost + cost,
  };
  const verify = Math.min(goal?.verify ?? 0, budget.deployments - 1);
  return { ...study, budget, goal: goal && { ...goal, verify } };
}
