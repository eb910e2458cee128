import { bestSoFar } from '../advice/best-so-far';
import { chooseChallengers, chooseVerifications } from '../advice/challengers';
import { GoalEvaluator } from '../advice/goal-evaluator';
import { fitModel } from '../models/fit-model';
import { predictorOf } from '../models/predictor';
import { explore } from '../sampling/explore';
import type { SamplerState } from '../sampling/sampler';
import { paidSamples } from '../study/budget';
import type { BestSoFar, StopReason } from '../study/findings';
import type { Choice, Sample } from '../study/sample';
import type { Problem } from '../study/study';
import { affordable, drawSchedule, roomInTime, type Schedule } from './schedule';

/** JSON that one round hands to the next. */
export interface RoundState {
  readonly sampler?: SamplerState;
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

/** Each round that pursues the goal fits the model afresh, so a larger budget takes larger steps. */
const MOST_ROUNDS_OF_A_KIND = 7;

interface Round {
  readonly problem: Problem;
  readonly samples: readonly Sample[];
  readonly paid: number;
}

type Batch = Omit<RoundPlan, 'best'>;

/**
 * One batch of a study's loop: explore while the budget lasts, then verify the goal's answer.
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

function planExploring(round: Round, state: RoundState): Batch {
  const { problem, samples, paid } = round;
  const { budget, leanFrom, verifyFrom } = state.schedule;
  const kept = budget - verifyFrom;
  const room = Math.min(verifyFrom - paid, roomInTime(problem, samples, kept));
  if (room <= 0) return endExploring(round, state, paid < verifyFrom ? 'time' : 'deployments');

  const batch = paid < leanFrom ? sample(round, state, Math.min(room, leanFrom - paid)) : lean(round, state, room);
  const choices = affordable(problem, samples, batch.choices, kept);
  if (choices.length > 0) return { ...batch, choices };
  return { errors: batch.errors, ...endExploring(round, batch.state, batch.stop ?? 'cost') };
}

function sample({ problem, samples }: Round, state: RoundState, most: number): Batch {
  const { choices, exhausted, errors, state: sampler } = explore(problem, samples, state.sampler, most);
  return { choices, stop: choices.length > 0 ? undefined : exhausted, errors, state: { ...state, sampler } };
}

/** Once nothing looks like beating the answer so far, the rest goes to the sampler after all. */
function lean(round: Round, state: RoundState, room: number): Batch {
  const { leanFrom, verifyFrom } = state.schedule;
  const evaluator = evaluatorOf(round);
  const challengers = evaluator
    ? chooseChallengers(evaluator, Math.min(room, stepOf(round, verifyFrom - leanFrom)))
    : [];
  if (!evaluator || challengers.length === 0) return sample(round, state, room);
  const errors = Object.entries(evaluator.model.fits).flatMap(([metric, { heldOut }]) =>
    heldOut ? [[metric, heldOut.typicalError]] : [],
  );
  const choices = challengers.map((configuration): Choice => ({ configuration, purpose: 'explore' }));
  return { choices, errors: Object.fromEntries(errors), state };
}

function endExploring(round: Round, state: RoundState, reason: StopReason): Batch {
  const verifyUntil = Math.min(state.schedule.budget, round.paid + (round.problem.goal?.verify ?? 0));
  const explored = { reason, verifyUntil };
  return planVerifying(round, { ...state, explored }, explored);
}

function planVerifying(round: Round, state: RoundState, explored: NonNullable<RoundState['explored']>): Batch {
  const { problem, samples, paid } = round;
  const left = explored.verifyUntil - paid;
  if (left <= 0) return { choices: [], stop: explored.reason, state };

  const evaluator = evaluatorOf(round);
  const step = Math.min(left, stepOf(round, problem.goal?.verify ?? 0));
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

function stepOf({ problem }: Round, deployments: number): number {
  return problem.sampler.batch ?? Math.max(problem.parallel, Math.ceil(deployments / MOST_ROUNDS_OF_A_KIND));
}

function evaluatorOf({ problem, samples }: Round): GoalEvaluator | undefined {
  if (!problem.goal || !samples.some(({ status }) => status === 'ok')) return undefined;
  const model = fitModel(problem, samples);
  return new GoalEvaluator(model, predictorOf(model), problem.goal);
}
