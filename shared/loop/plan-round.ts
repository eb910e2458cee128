import { chooseChallengers, chooseVerifications } from '../advice/challengers';
import { bestSoFar } from '../advice/criteria';
import { GoalEvaluator } from '../advice/goal-evaluator';
import { fitModel } from '../models/fit-model';
import { typicalErrorsOf } from '../models/model';
import { predictorOf } from '../models/predictor';
import { explore } from '../sampling/explore';
import { paidSamples } from '../study/budget';
import type { BestSoFar, StopReason } from '../study/findings';
import type { Choice, Sample } from '../study/sample';
import type { Problem } from '../study/study';
import { affordable, drawSchedule, roomInTime, type Schedule } from './schedule';

/** JSON that one round hands to the next. */
export interface RoundState {
  readonly sampler?: unknown;
  readonly schedule: Schedule;
  /** The budget's other caps when the schedule was drawn. Exploring resumes once one has grown. */
  readonly timeMs?: number;
  readonly cost?: number;
  /** Set once exploring has ended: why, and how many deployments there may be in all, once those that verify are made. */
  readonly explored?: { readonly reason: StopReason; readonly verifyUntil: number };
}

export interface RoundPlan {
  /** Empty exactly when there is a `stop`. Any first part of them may be deployed. */
  readonly choices: readonly Choice[];
  readonly stop?: StopReason;
  readonly state: RoundState;
  /** Each metric's typical error, as a fraction. Absent while there are too few samples, and while verifying. */
  readonly errors?: Readonly<Record<string, number>>;
  readonly best?: BestSoFar;
}

/**
 * Sampling near the goal, and verifying, each aim for this many rounds at most, since every round fits the model
 * afresh.
 */
const MOST_GOAL_ROUNDS = 7;

interface RoundInput {
  readonly problem: Problem;
  readonly samples: readonly Sample[];
  /** How many of the samples count against the budget. */
  readonly paid: number;
}

type Batch = Omit<RoundPlan, 'best'>;

/**
 * Chooses the deployments of one iteration of Algorithm 1 in the adaptive-profiling paper. A study explores while the
 * budget lasts, and one with a goal then verifies its answer.
 * `samples` are all so far, the reused ones included, and `previous` is the last plan's state.
 */
export function planRound(problem: Problem, samples: readonly Sample[], previous: RoundState | undefined): RoundPlan {
  const round = { problem, samples, paid: paidSamples(samples).length };
  const { timeMs, cost } = problem.budget;
  const state =
    previous?.schedule.budget === problem.budget.deployments && previous.timeMs === timeMs && previous.cost === cost
      ? previous
      : { sampler: previous?.sampler, schedule: drawSchedule(problem, samples), timeMs, cost };
  const batch = state.explored ? planVerifying(round, state, state.explored) : planExploring(round, state);
  return { ...batch, best: bestSoFar(problem, samples) };
}

function planExploring(round: RoundInput, state: RoundState): Batch {
  const { problem, samples, paid } = round;
  const { budget, leanFrom, verifyFrom } = state.schedule;
  const keptToVerify = budget - verifyFrom;
  const room = Math.min(verifyFrom - paid, roomInTime(problem, samples, keptToVerify));
  if (room <= 0) return endExploring(round, state, paid < verifyFrom ? 'time' : 'deployments');

  const batch =
    paid < leanFrom ? sample(round, state, Math.min(room, leanFrom - paid)) : sampleNearGoal(round, state, room);
  const choices = affordable(problem, samples, batch.choices, keptToVerify);
  if (choices.length > 0) return { ...batch, choices };
  return { errors: batch.errors, ...endExploring(round, batch.state, batch.stop ?? 'cost') };
}

function sample({ problem, samples }: RoundInput, state: RoundState, most: number): Batch {
  const { choices, exhausted, errors, state: sampler } = explore(problem, samples, state.sampler, most);
  return { choices, stop: choices.length > 0 ? undefined : exhausted, errors, state: { ...state, sampler } };
}

/** Deploys what may beat the answer so far. When nothing is likely to, the sampler chooses instead. */
function sampleNearGoal(round: RoundInput, state: RoundState, room: number): Batch {
  const { leanFrom, verifyFrom } = state.schedule;
  const evaluator = evaluatorOf(round);
  const challengers = evaluator
    ? chooseChallengers(evaluator, Math.min(room, goalBatchSize(round, verifyFrom - leanFrom)))
    : [];
  if (!evaluator || challengers.length === 0) return sample(round, state, room);
  const choices = challengers.map((configuration): Choice => ({ configuration, purpose: 'explore' }));
  return { choices, errors: typicalErrorsOf(evaluator.model), state };
}

function endExploring(round: RoundInput, state: RoundState, reason: StopReason): Batch {
  const verifyUntil = Math.min(state.schedule.budget, round.paid + (round.problem.goal?.verify ?? 0));
  const explored = { reason, verifyUntil };
  return planVerifying(round, { ...state, explored }, explored);
}

function planVerifying(round: RoundInput, state: RoundState, explored: NonNullable<RoundState['explored']>): Batch {
  const { problem, samples, paid } = round;
  const left = explored.verifyUntil - paid;
  if (left <= 0) return { choices: [], stop: explored.reason, state };

  const evaluator = evaluatorOf(round);
  const step = Math.min(left, goalBatchSize(round, problem.goal?.verify ?? 0));
  const checks = (evaluator ? chooseVerifications(evaluator, step, left) : []).map(
    (configuration): Choice => ({ configuration, purpose: 'verify' }),
  );
  // What verifying does not need improves the model, unless exploring had its own reason to end.
  const batch: Batch =
    checks.length === 0 && explored.reason === 'deployments'
      ? sample(round, state, left)
      : { choices: checks, stop: checks.length === 0 ? explored.reason : undefined, state };
  const choices = affordable(problem, samples, batch.choices, 0);
  return { ...batch, choices, stop: choices.length > 0 ? undefined : (batch.stop ?? 'cost') };
}

function goalBatchSize({ problem }: RoundInput, deployments: number): number {
  return problem.sampler.batch ?? Math.max(problem.parallel, Math.ceil(deployments / MOST_GOAL_ROUNDS));
}

function evaluatorOf({ problem, samples }: RoundInput): GoalEvaluator | undefined {
  if (!problem.goal || !samples.some(({ status }) => status === 'ok')) return undefined;
  const model = fitModel(problem, samples);
  return new GoalEvaluator(model, predictorOf(model), problem.goal);
}
