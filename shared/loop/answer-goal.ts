import { EXTRAPOLATION_CAVEAT, Extrapolator, unvariedWarning } from '../advice/extrapolate';
import type { MeasuredRange } from '../advice/measured-range';
import { type Advice, advise } from '../baseline/advise';
import { InputError } from '../errors';
import type { Model } from '../models/model';
import { predictorOf } from '../models/predictor';
import { Random } from '../numerics/random';
import { type Configuration, type Dimension, describeConfiguration } from '../space/dimension';
import { parseExpression } from '../space/expression';
import { admitGiven, Space, type SpaceDefinition } from '../space/space';
import type { Syntax } from '../space/syntax';
import { checkGoal } from '../study/check-goal';
import type { FindingWarning, Option } from '../study/findings';
import type { Mistake } from '../study/mistake';
import type { Goal } from '../study/study';

export interface GoalOptions {
  readonly extrapolate?: boolean;
  /** A mistake in the goal, in the words of whoever asked. */
  describe(mistake: Mistake): string;
}

/** Answers a goal that is put to a finished model. Throws an InputError for a wrong one. */
export function answerGoal(fitted: Model, goal: Goal, { extrapolate, describe }: GoalOptions): Advice {
  const model = { ...fitted, space: admitGiven(fitted.space, goal.given) };
  const mistakes = checkGoal(goal, model);
  if (mistakes.length > 0) throw new InputError(mistakes.map(describe));

  const extrapolator = new Extrapolator(fitted);
  const advice = extrapolate
    ? advise({ ...model, space: withoutLimits(model.space, goal.given, extrapolator.range) }, extrapolator, goal)
    : advise(model, predictorOf(fitted), goal);
  const mark = (option: Option): Option => ({ ...option, ...extrapolator.markOf(option.configuration) });
  const { answer, nearest, promising, alternatives } = advice.recommendation;
  const recommendation = {
    goal,
    answer: answer && mark(answer),
    nearest: nearest && mark(nearest),
    alternatives: alternatives.map(mark),
    promising: promising && mark(promising),
  };
  const shown = recommendation.answer ?? recommendation.nearest;
  const beyond = shown ? warningsOn(shown, extrapolator.range) : [];
  // What is beyond the samples is unverified too, and one warning is enough.
  const others = advice.warnings.filter(({ kind }) => kind !== 'unverified' || beyond.length === 0);
  return { ...advice, recommendation, warnings: [...others, ...beyond] };
}

function warningsOn({ configuration, extrapolated, onlyMeasuredAt }: Option, range: MeasuredRange): FindingWarning[] {
  const subject = describeConfiguration(configuration);
  const broken = range.brokenBy(configuration).map(({ source }) => `"${source}"`);
  const breach = broken.length > 0 ? `, and breaks the study's constraint ${broken.join(' and ')}` : '';
  const message = `${subject} is extrapolated${breach}. ${EXTRAPOLATION_CAVEAT}`;
  return [
    ...(extrapolated ? [{ kind: 'extrapolated', message } as const] : []),
    ...(onlyMeasuredAt ? [unvariedWarning(subject, onlyMeasuredAt)] : []),
  ];
}

/**
 * The space without the constraints that only kept the study small: those that bound one number, and those on `given`
 * dimensions that leave nothing to choose from. Any other may be a rule of the application, and stays.
 */
function withoutLimits(space: SpaceDefinition, given: Configuration, range: MeasuredRange): SpaceDefinition {
  const rules = space.constraints.filter((source) => {
    const { names, syntax } = parseExpression(source);
    return !(new Set(names).size === 1 && range.canScale(names[0]) && isBound(syntax));
  });
  const dimensions = space.dimensions.map((dimension): Dimension => {
    const { name, when } = dimension;
    return Object.hasOwn(given, name) ? { name, when, kind: 'categories', values: [given[name]] } : dimension;
  });
  const leavesRoom = (source: string): boolean =>
    new Space({ dimensions, constraints: [source] }).draw(new Random(0, 'room'), 1).length > 0;
  const isOnGiven = (source: string): boolean =>
    parseExpression(source).names.some((name) => Object.hasOwn(given, name) && range.canScale(name));
  return { ...space, constraints: rules.filter((source) => !isOnGiven(source) || leavesRoom(source)) };
}

/** `nodes <= 8`, or several such. */
function isBound(syntax: Syntax): boolean {
  if (syntax.kind === 'and') return syntax.operands.every(isBound);
  return syntax.kind === 'ordering' && syntax.operands.every(({ kind }) => kind === 'name' || kind === 'literal');
}
