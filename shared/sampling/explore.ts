import { fitModel } from '../models/fit-model';
import { typicalErrorsOf } from '../models/model';
import type { Point } from '../space/box';
import type { Choice, Purpose, Sample } from '../study/sample';
import type { Problem, SamplerName } from '../study/study';
import { dtaPaper, panic, uncertainty, uniform } from './baselines';
import { dta } from './dta';
import { pursuit } from './pursuit';
import { type Exploration, type Sampler, SamplingRound } from './sampling-round';

const SAMPLERS: Readonly<Record<SamplerName, Sampler>> = {
  dta,
  'dta-paper': dtaPaper,
  uniform,
  uncertainty,
  panic,
};

const MAX_BATCH = 200;
/** An error measured on fewer samples than this may be low by luck, so it stops nothing. */
const MIN_SAMPLES_TO_STOP = 12;

/** Narrows a round to the goal's `given` values, or further, to what may beat the best so far. */
export type Focus = 'given' | 'goal';

/**
 * Chooses the next round: the `include` configurations first, then the sampler's.
 * It never chooses a configuration twice, nor more than `remaining`.
 */
export function explore(
  problem: Problem,
  samples: readonly Sample[],
  state: unknown,
  remaining: number,
  focus?: Focus,
): Exploration {
  const round = new SamplingRound(problem, samples, focus && problem.goal);
  const sampler = focus === 'goal' ? pursuit : SAMPLERS[problem.sampler.name];
  const limit = Math.min(remaining, MAX_BATCH);
  const choicesAt = (points: readonly Point[], purpose: Purpose): Choice[] =>
    points.map((point) => ({ configuration: round.space.configurationAt(point), purpose }));

  const included = choicesAt(takeIncluded(round).slice(0, limit), 'include');
  const checkedErrors = errorsToCheck(round);
  const { metrics, budget } = problem;
  const meetsTarget = checkedErrors && metrics.every(({ name }) => checkedErrors[name] <= (budget.targetError ?? 0));
  if (included.length === 0 && meetsTarget) {
    return { choices: [], exhausted: 'target-error', state, errors: checkedErrors };
  }

  const count = Math.min(batchSize(problem, sampler, samples.length), limit) - included.length;
  if (count <= 0) return { choices: included, state, errors: checkedErrors };
  const proposal = sampler.propose(round, count, state);
  const points = focus === 'goal' ? proposal.points : toppedUp(round, proposal.points, count);
  const choices = [...included, ...choicesAt(points, 'explore')];
  return {
    choices,
    exhausted: choices.length > 0 ? undefined : round.space.size().isExact ? 'space' : 'search',
    state: proposal.state,
    errors: checkedErrors ?? proposal.errors,
  };
}

function takeIncluded(round: SamplingRound): Point[] {
  return round.problem.include.flatMap((configuration) => {
    const point = round.space.pointOf(configuration);
    return point && round.take(point) ? [point] : [];
  });
}

/** The sampler's own batch size is rounded up to a multiple of `parallel`, so that no slot stands idle. */
function batchSize(problem: Problem, sampler: Sampler, sampleCount: number): number {
  const { parallel } = problem;
  if (problem.sampler.batch !== undefined) return problem.sampler.batch;
  const waves = Math.ceil(sampler.batchSize(problem, sampleCount) / parallel);
  return parallel * Math.max(1, Math.min(waves, Math.floor(MAX_BATCH / parallel)));
}

function toppedUp(round: SamplingRound, points: readonly Point[], count: number): readonly Point[] {
  if (points.length === count) return points;
  for (const point of points) round.take(point);
  return [...points, ...round.draw(count - points.length)];
}

/** With a target error: the very figures that the final model would report if the study stopped now. */
function errorsToCheck({ problem, samples, observations }: SamplingRound): Record<string, number> | undefined {
  if (problem.budget.targetError === undefined) return undefined;
  if ((observations[0]?.values.length ?? 0) < MIN_SAMPLES_TO_STOP) return undefined;
  return typicalErrorsOf(fitModel(problem, samples));
}
