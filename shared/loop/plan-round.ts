import { chooseVerifications, firstVerification, KEPT_TO_CONFIRM } from '../advice/challengers';
import { bestSoFar } from '../advice/criteria';
import { withoutStaleCutoffs } from '../advice/cutoff';
import { GoalEvaluator } from '../advice/goal-evaluator';
import { choosePairs } from '../baseline/challenge';
import { isBaselineDown, withControls } from '../baseline/controls';
import { withoutDrift } from '../baseline/drift';
import { LeastChange } from '../baseline/least-change';
import { fitModel } from '../models/fit-model';
import { typicalErrorsOf } from '../models/model';
import { predictorOf } from '../models/predictor';
import { explore, type Focus } from '../sampling/explore';
import { withImpliedGoal } from '../study/baseline';
import { paidSamples } from '../study/budget';
import type { BestSoFar, StopReason } from '../study/findings';
import type { Choice, Sample } from '../study/sample';
import type { Problem } from '../study/study';
import { isCompared } from '../verdicts/paired/pairs';
import { planPairs } from '../verdicts/paired/plan';
import { affordable, drawSchedule, isPursuing, roomInTime, type Schedule } from './schedule';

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

/** Verifying aims for this many rounds at most, since every round fits the whole model afresh. */
const MOST_VERIFYING_ROUNDS = 7;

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
 * `measured` are all the samples so far, the reused ones included, and `previous` is the last plan's state.
 */
export function planRound(asked: Problem, measured: readonly Sample[], previous: RoundState | undefined): RoundPlan {
  if (isCompared(asked)) {
    const plan = planPairs(asked, measured, (choices) => affordable(asked, measured, choices, 0));
    return { ...plan, state: { schedule: drawSchedule(asked, measured) } };
  }
  const problem = withImpliedGoal(asked);
  const { samples } = withoutDrift(problem, withoutStaleCutoffs(problem, measured));
  const round = { problem, samples, paid: paidSamples(samples).length };
  const { timeMs, cost } = problem.budget;
  const state =
    previous?.schedule.budget === problem.budget.deployments && previous.timeMs === timeMs && previous.cost === cost
      ? previous
      : { sampler: previous?.sampler, schedule: drawSchedule(problem, samples), timeMs, cost };
  const batch = state.explored ? planVerifying(round, state, state.explored) : planExploring(round, state);
  return { ...batch, best: bestSoFar(problem, measured) };
}

function planExploring(round: RoundInput, state: RoundState): Batch {
  const { problem, samples, paid } = round;
  const { budget, leanFrom, verifyFrom, trimFrom = verifyFrom } = state.schedule;
  const keptToVerify = budget - verifyFrom;
  const room = Math.min(verifyFrom - paid, roomInTime(problem, samples, keptToVerify));
  if (room <= 0) return endExploring(round, state, paid < verifyFrom ? 'time' : 'deployments');

  const batch =
    paid < leanFrom
      ? sample(round, state, Math.min(room, leanFrom - paid))
      : paid < trimFrom
        ? pursue(round, state, Math.min(room, trimFrom - paid))
        : trim(round, state, room);
  const choices = affordable(problem, samples, controlled(round, batch.choices, room), keptToVerify);
  if (choices.length > 0) return { ...batch, choices, stop: undefined };
  return { errors: batch.errors, ...endExploring(round, batch.state, batch.stop ?? 'cost') };
}

function sample({ problem, samples }: RoundInput, state: RoundState, most: number, focus?: Focus): Batch {
  // The sampler must know that the baseline is taken, also before its first control has run.
  const include = problem.baseline ? [problem.baseline, ...problem.include] : problem.include;
  const {
    choices,
    exhausted,
    errors,
    state: sampler,
  } = explore({ ...problem, include }, samples, state.sampler, most, focus);
  return { choices, stop: choices.length > 0 ? undefined : exhausted, errors, state: { ...state, sampler } };
}

/**
 * Deploys what may beat the best so far. When nothing new can, it repeats what noise has left in doubt. What is still
 * left improves the model, within `given` for as long as there is room.
 */
function pursue(round: RoundInput, state: RoundState, most: number): Batch {
  const ahead = sample(round, state, most, 'goal');
  if (!ahead.stop) return ahead;
  const { goal, baseline, budget } = round.problem;
  const mayCheck = goal?.verify && !baseline && !state.explored;
  const checks = mayCheck ? chooseChecks(round, budget.deployments - round.paid, true).slice(0, most) : [];
  if (checks.length > 0) return { choices: checks, state };
  const within = sample(round, state, most, 'given');
  return within.stop ? sample(round, state, most) : within;
}

/** Deploys the leader with some of its changes undone. When all of them are known to matter, the search goes on. */
function trim(round: RoundInput, state: RoundState, room: number): Batch {
  const { baseline, parallel, sampler } = round.problem;
  const evaluator = evaluatorOf(round);
  const trials = evaluator && baseline ? new LeastChange(evaluator, baseline).trials() : [];
  if (!evaluator || trials.length === 0) return (isPursuing(state.schedule) ? pursue : sample)(round, state, room);
  const choices = trials
    .slice(0, sampler.batch ?? parallel)
    .map((configuration): Choice => ({ configuration, purpose: 'explore' }));
  return { choices, errors: typicalErrorsOf(evaluator.model), state };
}

function controlled({ problem, samples }: RoundInput, choices: readonly Choice[], room: number): readonly Choice[] {
  return problem.baseline ? withControls(problem.baseline, samples, choices, room) : choices;
}

function endExploring(round: RoundInput, state: RoundState, reason: StopReason): Batch {
  const { goal, baseline } = round.problem;
  // More pairs always narrow the gain, so they may take up to as many deployments again from what exploring left over.
  const verifyUntil = Math.min(state.schedule.budget, round.paid + (baseline ? 2 : 1) * (goal?.verify ?? 0));
  const explored = { reason, verifyUntil };
  return planVerifying(round, { ...state, explored }, explored);
}

function planVerifying(round: RoundInput, state: RoundState, explored: NonNullable<RoundState['explored']>): Batch {
  const { problem, samples, paid } = round;
  const left = explored.verifyUntil - paid;
  if (left <= 0) return { choices: [], stop: explored.reason, state };

  const { baseline } = problem;
  const isPaired = baseline !== undefined && !isBaselineDown(samples);
  const goesOn = explored.reason === 'deployments' && isPursuing(state.schedule);
  const checks = isPaired
    ? choosePairs(problem, baseline, samples, left, () => evaluatorOf(round))
    : chooseChecks(round, left, goesOn);
  if (isPaired && checks.length > 0) {
    // Half a pair tells nothing.
    const choices = affordable(problem, samples, checks, 0).length === checks.length ? checks : [];
    return { choices, stop: choices.length > 0 ? undefined : 'cost', state };
  }
  // What verifying does not need goes back to exploring, unless that had its own reason to end.
  const batch: Batch =
    checks.length > 0 || explored.reason !== 'deployments'
      ? { choices: checks, stop: checks.length === 0 ? explored.reason : undefined, state }
      : goesOn
        ? pursue(round, state, Math.max(1, left - KEPT_TO_CONFIRM))
        : sample(round, state, left);
  const choices = affordable(problem, samples, controlled(round, batch.choices, left), 0);
  return { ...batch, choices, stop: choices.length > 0 ? undefined : (batch.stop ?? 'cost') };
}

function chooseChecks(round: RoundInput, left: number, goesOn: boolean): Choice[] {
  const { problem, samples } = round;
  const { sampler, parallel, goal } = problem;
  const batch = sampler.batch ?? Math.max(parallel, Math.ceil((goal?.verify ?? 0) / MOST_VERIFYING_ROUNDS));
  const first = firstVerification(problem, samples, left);
  const evaluator = first ? undefined : evaluatorOf(round);
  const checks = evaluator ? chooseVerifications(evaluator, Math.min(left, batch), left, goesOn) : first ? [first] : [];
  return checks.map((configuration): Choice => ({ configuration, purpose: 'verify' }));
}

function evaluatorOf({ problem, samples }: RoundInput): GoalEvaluator | undefined {
  if (!problem.goal || !samples.some(({ status }) => status === 'ok')) return undefined;
  const model = fitModel(problem, samples);
  return new GoalEvaluator(model, predictorOf(model), problem.goal);
}
