import { bestSoFar } from '../advice/best-so-far';
import { Judge } from '../advice/judge';
import { chooseChallengers, chooseVerifications } from '../advice/pursue';
import { fitModel } from '../models/fit-model';
import { predictorOf } from '../models/predictor';
import { explore } from '../sampling/explore';
import { paidSamples } from '../study/budget';
import type { RoundPlan, RoundState, StopReason } from '../study/findings';
import type { Choice, Sample } from '../study/sample';
import type { Problem } from '../study/study';
import { affordable, drawSchedule, roomInTime } from './schedule';

/** Each round that pursues the goal fits the model afresh, so a larger budget takes larger steps. */
const MOST_ROUNDS_OF_A_KIND = 7;

interface Round {
  readonly problem: Problem;
  readonly samples: readonly Sample[];
  readonly paid: number;
}

type Turn = Omit<RoundPlan, 'best'>;

/**
 * One turn of a study's loop: explore while the budget lasts, then verify the goal's answer.
 * `samples` are all so far, the reused ones included, and `previous` is the last plan's state.
 */
export function planRound(problem: Problem, samples: readonly Sample[], previous: RoundState | undefined): RoundPlan {
  const round = { problem, samples, paid: paidSamples(samples).length };
  const { timeMs, cost } = problem.budget;
  const state =
    previous?.schedule.budget === problem.budget.deployments && previous.timeMs === timeMs && previous.cost === cost
      ? previous
      : { sampler: previous?.sampler, schedule: drawSchedule(problem, samples), timeMs, cost };
  const turn = state.explored ? verifyTurn(round, state, state.explored) : exploreTurn(round, state);
  return { ...turn, best: bestSoFar(problem, samples) };
}

function exploreTurn(round: Round, state: RoundState): Turn {
  const { problem, samples, paid } = round;
  const { budget, leanFrom, verifyFrom } = state.schedule;
  const kept = budget - verifyFrom;
  const room = Math.min(verifyFrom - paid, roomInTime(problem, samples, kept));
  if (room <= 0) return endExploring(round, state, paid < verifyFrom ? 'time' : 'deployments');

  const turn = paid < leanFrom ? sample(round, state, Math.min(room, leanFrom - paid)) : lean(round, state, room);
  const choices = affordable(problem, samples, turn.choices, kept);
  if (choices.length > 0) return { ...turn, choices };
  return { errors: turn.errors, ...endExploring(round, turn.state, turn.stop ?? 'cost') };
}

function sample({ problem, samples }: Round, state: RoundState, most: number): Turn {
  const { choices, exhausted, errors, state: sampler } = explore(problem, samples, state.sampler, most);
  return { choices, stop: choices.length > 0 ? undefined : exhausted, errors, state: { ...state, sampler } };
}

/** Once nothing looks like beating the answer so far, the rest goes to the sampler after all. */
function lean(round: Round, state: RoundState, room: number): Turn {
  const { leanFrom, verifyFrom } = state.schedule;
  const judge = judgeOf(round);
  const challengers = judge ? chooseChallengers(judge, Math.min(room, stepOf(round, verifyFrom - leanFrom))) : [];
  if (!judge || challengers.length === 0) return sample(round, state, room);
  const errors = Object.entries(judge.model.fits).flatMap(([metric, { heldOut }]) =>
    heldOut ? [[metric, heldOut.typicalError]] : [],
  );
  const choices = challengers.map((configuration): Choice => ({ configuration, purpose: 'explore' }));
  return { choices, errors: Object.fromEntries(errors), state };
}

function endExploring(round: Round, state: RoundState, reason: StopReason): Turn {
  const verifyUntil = Math.min(state.schedule.budget, round.paid + (round.problem.goal?.verify ?? 0));
  const explored = { reason, verifyUntil };
  return verifyTurn(round, { ...state, explored }, explored);
}

function verifyTurn(round: Round, state: RoundState, explored: NonNullable<RoundState['explored']>): Turn {
  const { problem, samples, paid } = round;
  const left = explored.verifyUntil - paid;
  if (left <= 0) return { choices: [], stop: explored.reason, state };

  const judge = judgeOf(round);
  const step = Math.min(left, stepOf(round, problem.goal?.verify ?? 0));
  const checks = (judge ? chooseVerifications(judge, step, left) : []).map(
    (configuration): Choice => ({ configuration, purpose: 'verify' }),
  );
  // What verifying does not need improves the model, unless exploring had its own reason to end.
  const turn: Turn =
    checks.length === 0 && explored.reason === 'deployments'
      ? sample(round, state, left)
      : { choices: checks, stop: checks.length === 0 ? explored.reason : undefined, state };
  const choices = affordable(problem, samples, turn.choices, 0);
  return { ...turn, choices, stop: choices.length > 0 ? undefined : (turn.stop ?? 'cost') };
}

function stepOf({ problem }: Round, deployments: number): number {
  return problem.sampler.batch ?? Math.max(problem.parallel, Math.ceil(deployments / MOST_ROUNDS_OF_A_KIND));
}

function judgeOf({ problem, samples }: Round): Judge | undefined {
  if (!problem.goal || !samples.some(({ status }) => status === 'ok')) return undefined;
  const model = fitModel(problem, samples);
  return new Judge(model, predictorOf(model), problem.goal);
}
