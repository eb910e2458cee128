import { fitModel } from '../models/fit-model';
import type { Point } from '../space/box';
import type { Choice, Purpose, Sample } from '../study/sample';
import type { Problem } from '../study/study';
import type { Exploration, SamplerState } from './round';
import { SAMPLERS } from './samplers/kinds';
import { Survey } from './survey';

const MAX_BATCH = 200;
/** An error measured on fewer samples than this may be low by luck, so it stops nothing. */
const MIN_SAMPLES_TO_STOP = 12;

/**
 * Chooses the next round: the `include` configurations first, then the sampler's.
 * It never chooses a configuration twice, nor more than `remaining`.
 */
export function explore(
  problem: Problem,
  samples: readonly Sample[],
  state: SamplerState | undefined,
  remaining: number,
): Exploration {
  const survey = new Survey(problem, samples);
  const limit = Math.min(remaining, MAX_BATCH);
  const choicesAt = (points: readonly Point[], purpose: Purpose): Choice[] =>
    points.map((point) => ({ configuration: survey.space.configurationAt(point), purpose }));

  const included = choicesAt(takeIncluded(survey).slice(0, limit), 'include');
  const checkedErrors = errorsToCheck(survey);
  if (included.length === 0 && checkedErrors && meetsTarget(problem, checkedErrors)) {
    return { choices: [], exhausted: 'target-error', state, errors: checkedErrors };
  }

  const count = Math.min(batchSize(problem, samples.length), limit) - included.length;
  if (count <= 0) return { choices: included, state, errors: checkedErrors };
  const proposal = SAMPLERS[problem.sampler.name].propose(survey, count, state);
  const choices = [...included, ...choicesAt(toppedUp(survey, proposal.points, count), 'explore')];
  return {
    choices,
    exhausted: choices.length > 0 ? undefined : survey.space.size().isExact ? 'space' : 'search',
    state: proposal.state,
    errors: checkedErrors ?? proposal.errors,
  };
}

function takeIncluded(survey: Survey): Point[] {
  return survey.problem.include.flatMap((configuration) => {
    const point = survey.space.pointOf(configuration);
    return point && survey.take(point) ? [point] : [];
  });
}

/** The sampler's own wish is rounded up to whole waves of parallel deployments, so that no slot stands idle. */
function batchSize(problem: Problem, sampleCount: number): number {
  const { sampler, parallel } = problem;
  if (sampler.batch !== undefined) return sampler.batch;
  const waves = Math.ceil(SAMPLERS[sampler.name].batchSize(problem, sampleCount) / parallel);
  return parallel * Math.max(1, Math.min(waves, Math.floor(MAX_BATCH / parallel)));
}

function toppedUp(survey: Survey, points: readonly Point[], count: number): readonly Point[] {
  if (points.length === count) return points;
  for (const point of points) survey.take(point);
  return [...points, ...survey.draw(count - points.length)];
}

/** With a target error: the very figures that the final model would report if the study stopped now. */
function errorsToCheck({ problem, samples, observations }: Survey): Record<string, number> | undefined {
  if (problem.budget.targetError === undefined) return undefined;
  if ((observations[0]?.values.length ?? 0) < MIN_SAMPLES_TO_STOP) return undefined;
  const fits = Object.entries(fitModel(problem, samples).fits);
  return Object.fromEntries(fits.flatMap(([name, { heldOut }]) => (heldOut ? [[name, heldOut.typicalError]] : [])));
}

function meetsTarget({ metrics, budget }: Problem, errors: Readonly<Record<string, number>>): boolean {
  return metrics.every(({ name }) => errors[name] <= (budget.targetError ?? 0));
}
