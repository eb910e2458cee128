import type { Model, Predictor } from '../models/model';
import { deviation, extent } from '../numerics/statistics';
import {
  type Configuration,
  type Dimension,
  isContinuous,
  isNumeric,
  levelCount,
  levelOf,
  valueIn,
} from '../space/dimension';
import type { Recommendation } from '../study/findings';
import type { Goal } from '../study/study';
import { type Assessment, GoalEvaluator } from './goal-evaluator';
import { searchSpace } from './search';

const ALTERNATIVES = 4;
/** As a fraction of a continuous range. */
const LEAST_CONTINUOUS_STEP = 0.05;
const EVEN_CHANCE = 0.5;
/**
 * This is high because the cheapest configuration lies at the edge of what runs, where the model is most often wrong.
 */
const LEAST_TRUSTED_FEASIBILITY = 0.97;
/** A smaller gain, as a fraction of the objective, is not worth a deployment. */
export const LEAST_GAIN = 0.005;

/** The best configurations for a goal that `checkGoal` accepts. */
export function recommend(model: Model, predictor: Predictor, goal: Goal): Recommendation {
  const evaluator = new GoalEvaluator(model, predictor, goal);
  const assessments = searchAssessments(evaluator, byMerit);
  const trusted = trustedAmong(assessments, evaluator);
  const answer = answerAmong(trusted, evaluator);
  if (!answer) {
    const [nearest] = assessments
      .filter(({ feasibility, loss }) => feasibility >= EVEN_CHANCE && Number.isFinite(loss))
      .sort((left, right) => left.shortfall - right.shortfall || right.chance - left.chance || left.loss - right.loss);
    return { goal, nearest: nearest && evaluator.describe(nearest), alternatives: [] };
  }
  const toBeat = answer.loss - LEAST_GAIN * Math.abs(answer.loss);
  const promising = assessments.find(({ qualifies, loss }) => qualifies && loss < toBeat);
  const alternatives = alternativesTo(answer, trusted, model.space.dimensions);
  return {
    goal,
    answer: evaluator.describe(answer),
    alternatives: alternatives.map((assessment) => evaluator.describe(assessment)),
    promising: promising && evaluator.describe(promising),
  };
}

/** The next best. In a continuous range those would be the answer's neighbours, which are the same in all but name. */
function alternativesTo(
  answer: Assessment,
  trusted: readonly Assessment[],
  dimensions: readonly Dimension[],
): Assessment[] {
  const areAlike = (...pair: Assessment[]): boolean =>
    dimensions.every((dimension) => {
      const [left, right] = pair.map(({ configuration }) => valueIn(configuration, dimension.name));
      if (left === undefined || right === undefined || !isContinuous(dimension)) return left === right;
      const gap = Number(levelOf(dimension, left)) - Number(levelOf(dimension, right));
      return Math.abs(gap) < LEAST_CONTINUOUS_STEP * levelCount(dimension);
    });
  const chosen = [answer];
  for (const next of trusted.slice(trusted.indexOf(answer) + 1)) {
    if (chosen.length <= ALTERNATIVES && !chosen.some((each) => areAlike(each, next))) chosen.push(next);
  }
  return chosen.slice(1);
}

export function searchAssessments(
  evaluator: GoalEvaluator,
  compare: (left: Assessment, right: Assessment) => number,
): Assessment[] {
  return searchSpace(evaluator, {
    given: evaluator.criteria.goal.given,
    evaluate: (configurations) => evaluator.assess(configurations),
    compare,
  });
}

/** What qualifies comes first, by its objective; the rest follow by how close they come. */
export function byMerit(left: Assessment, right: Assessment): number {
  if (left.qualifies !== right.qualifies) return left.qualifies ? -1 : 1;
  return (
    (left.qualifies ? left.loss - right.loss : 0) ||
    right.chance - left.chance ||
    left.shortfall - right.shortfall ||
    (right.group?.ok.length ?? 0) - (left.group?.ok.length ?? 0)
  );
}

/** Those that qualify and are safe to recommend. If there are none, those that met the goal and probably will again. */
function trustedAmong(assessments: readonly Assessment[], evaluator: GoalEvaluator): Assessment[] {
  const isInSampledRange = sampledRangeOf(evaluator);
  const qualified = assessments.filter(
    ({ qualifies, feasibility, configuration }) =>
      qualifies && feasibility >= LEAST_TRUSTED_FEASIBILITY && isInSampledRange(configuration),
  );
  if (qualified.length > 0) return qualified;
  return assessments.filter(
    ({ evidence, unmet, chance }) => evidence !== 'predicted' && unmet.length === 0 && chance >= EVEN_CHANCE,
  );
}

/**
 * A smooth model cannot tell exactly where a crash begins, so after any failure or cutoff only what has run is the
 * answer. Otherwise a better estimate displaces what has been proved only if the gain is beyond doubt.
 */
function answerAmong(trusted: readonly Assessment[], evaluator: GoalEvaluator): Assessment | undefined {
  const wantsProof = evaluator.criteria.goal.verify > 0;
  const hasSeenFailures = [...evaluator.sampleGroups.values()].some((group) => group.hasFailed || group.isCutOff);
  const [verified, ran] = [
    trusted.find(({ evidence }) => evidence === 'verified'),
    trusted.find(({ evidence }) => evidence !== 'predicted'),
  ];
  const best = (wantsProof || hasSeenFailures ? ran : undefined) ?? trusted[0];
  if (verified && (wantsProof || verified.loss - best.loss <= doubtOf(best, verified))) return verified;
  return ran && ran.loss - best.loss <= LEAST_GAIN * Math.abs(best.loss) ? ran : best;
}

/** One standard deviation of the difference between two objectives, or the least gain that matters if that is more. */
function doubtOf(best: Assessment, other: Assessment): number {
  const deviations = [best, other].map(({ losses }) => deviation(losses.filter(Number.isFinite)));
  return Math.max(Math.hypot(...deviations), LEAST_GAIN * Math.abs(best.loss));
}

/**
 * Whether every chosen value has run, or lies between two that have. Beyond them may be a cliff that no sample shows,
 * which only a user who asks to extrapolate has accepted.
 */
function sampledRangeOf({ model, criteria, predictor }: GoalEvaluator): (configuration: Configuration) => boolean {
  const ran = model.samples.filter(({ status }) => status === 'ok');
  const checks = model.space.dimensions
    .filter(({ name }) => valueIn(criteria.goal.given, name) === undefined)
    .map((dimension) => {
      const values = new Set(ran.map(({ configuration }) => valueIn(configuration, dimension.name)));
      const [low, high] = extent([...values].filter((value) => typeof value === 'number'));
      return (configuration: Configuration): boolean => {
        const value = valueIn(configuration, dimension.name);
        return values.has(value) || (isNumeric(dimension) && Number(value) >= low && Number(value) <= high);
      };
    });
  return (configuration) => predictor.isBeyond?.(configuration) || checks.every((check) => check(configuration));
}
