import { sum } from '../numerics/statistics';
import { type Configuration, configurationKey, valueIn } from '../space/dimension';
import { compile, type Expression, evaluateNumber, parseExpression, type Scope } from '../space/expression';
import { baselineName, type Syntax } from '../space/syntax';
import type { BestSoFar } from '../study/findings';
import type { Sample } from '../study/sample';
import type { Goal, Problem } from '../study/study';
import { groupSamples, medianMetrics, mediansOf } from './sample-groups';

type Shortfall = (scope: Scope) => number;

/** What `baseline.METRIC` and `baseline.cost` stand for. Its metrics are empty while the baseline has not run. */
export interface Reference {
  readonly configuration: Configuration;
  readonly metrics: Readonly<Record<string, number>>;
}

const OF_BASELINE = baselineName('');

export function namesBaseline({ names }: Expression): boolean {
  return names.some((name) => name.startsWith(OF_BASELINE));
}

/** A goal's expressions, ready to be evaluated for a configuration and its metrics, measured or supposed. */
export class Criteria {
  readonly objectiveExpression: Expression;
  readonly requirements: readonly Expression[];
  /** Some expression names the baseline. */
  readonly isRelative: boolean;
  private readonly shortfalls: readonly Shortfall[];
  private readonly hourlyCost?: Expression;

  constructor(
    readonly goal: Goal,
    cost: string | undefined,
  ) {
    this.objectiveExpression = parseExpression(goal.objective);
    this.requirements = goal.require.map(parseExpression);
    this.isRelative = [this.objectiveExpression, ...this.requirements].some(namesBaseline);
    this.shortfalls = this.requirements.map(({ syntax }) => shortfallOf(syntax));
    this.hourlyCost = cost === undefined ? undefined : parseExpression(cost);
  }

  isGiven(configuration: Configuration): boolean {
    return Object.entries(this.goal.given).every(([name, value]) => valueIn(configuration, name) === value);
  }

  costOf(configuration: Configuration): number | undefined {
    return this.hourlyCost && evaluateNumber(this.hourlyCost, configuration);
  }

  /** What is not known of the baseline is not a number, so no comparison with it holds. */
  scopeOf(configuration: Configuration, metrics: Readonly<Record<string, number>>, baseline?: Reference): Scope {
    const own = this.ownScope(configuration, metrics);
    if (!this.isRelative) return own;
    // The baseline always equals itself, however noisy its measurements are.
    const isBaseline = baseline && configurationKey(baseline.configuration) === configurationKey(configuration);
    const theirs = isBaseline ? own : baseline && this.ownScope(baseline.configuration, baseline.metrics);
    return (name) =>
      name.startsWith(OF_BASELINE) ? (theirs?.(name.slice(OF_BASELINE.length)) ?? Number.NaN) : own(name);
  }

  private ownScope(configuration: Configuration, metrics: Readonly<Record<string, number>>): Scope {
    const cost = this.costOf(configuration);
    return (name) => {
      if (Object.hasOwn(metrics, name)) return metrics[name];
      return valueIn(configuration, name) ?? (name === 'cost' ? cost : undefined);
    };
  }

  /** As in a cost, an inactive dimension counts as 0. */
  objective(scope: Scope): number {
    return Number(this.objectiveExpression.evaluate((name) => scope(name) ?? 0));
  }

  /** The objective, signed so that lower is better. */
  loss(scope: Scope): number {
    return this.goal.direction === 'minimize' ? this.objective(scope) : -this.objective(scope);
  }

  /** As with a constraint, a requirement that depends on an inactive dimension does not apply. */
  isMet(scope: Scope): boolean {
    return this.requirements.every((requirement) => requirement.evaluate(scope) !== false);
  }

  unmet(scope: Scope): string[] {
    return this.requirements.filter((requirement) => requirement.evaluate(scope) === false).map(({ source }) => source);
  }

  /** How far the requirements are from being met: 0 when they are, and up to 1 more for each comparison that fails. */
  shortfall(scope: Scope): number {
    return sum(this.shortfalls.map((shortfall) => shortfall(scope)));
  }
}

function shortfallOf(syntax: Syntax): Shortfall {
  if (syntax.kind === 'and' || syntax.kind === 'or') {
    const [left, right] = syntax.operands.map(shortfallOf);
    return syntax.kind === 'and'
      ? (scope) => left(scope) + right(scope)
      : (scope) => Math.min(left(scope), right(scope));
  }
  const holds = compile(syntax);
  if (syntax.kind !== 'ordering') return (scope) => (holds(scope) === false ? 1 : 0);
  const sides = syntax.operands.map(compile);
  return (scope) => {
    if (holds(scope) !== false) return 0;
    const [left, right] = sides.map((side) => Number(side(scope)));
    // Against a limit of 0 there is no relative gap, so the absolute one orders the misses.
    const gap = Math.abs(left - right) / (Math.min(Math.abs(left), Math.abs(right)) || 1);
    return Number.isFinite(gap) ? Math.max(gap / (1 + gap), Number.EPSILON) : 1;
  };
}

/** The baseline as these controls measured it. Undefined when there are none. */
export function referenceOf(controls: readonly Sample[]): Reference | undefined {
  const metrics = medianMetrics(controls.filter(({ status }) => status === 'ok'));
  return controls.length > 0 ? { configuration: controls[0].configuration, metrics } : undefined;
}

/** By measurements alone, so it takes no model. Undefined until something has met the goal. */
export function bestSoFar(
  problem: Pick<Problem, 'goal' | 'metrics' | 'cost'>,
  samples: readonly Sample[],
): BestSoFar | undefined {
  const [{ name, better }] = problem.metrics;
  const direction = better === 'lower' ? 'minimize' : 'maximize';
  const goal = problem.goal ?? { direction, objective: name, require: [], given: {}, verify: 0 };
  const criteria = new Criteria(goal, problem.cost);
  const baseline = referenceOf(samples.filter(({ purpose }) => purpose === 'control'));
  // The luckiest half of a pair could contradict a comparison's verdict.
  const [best] = [...groupSamples(samples.filter(({ purpose }) => purpose !== 'pair')).values()]
    .filter(({ ok, hasFailed, configuration }) => ok.length > 0 && !hasFailed && criteria.isGiven(configuration))
    .map((group) => ({ group, scope: criteria.scopeOf(group.configuration, mediansOf(group), baseline) }))
    .map(({ group, scope }) => ({ group, scope, loss: criteria.loss(scope) }))
    .filter(({ scope, loss }) => Number.isFinite(loss) && criteria.isMet(scope))
    .sort((left, right) => left.loss - right.loss || right.group.ok.length - left.group.ok.length);
  return (
    best && {
      configuration: best.group.configuration,
      objective: goal.objective,
      value: criteria.objective(best.scope),
      evidence: best.group.isVerified ? 'verified' : 'measured',
    }
  );
}
