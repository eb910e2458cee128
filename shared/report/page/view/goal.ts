import { type Assessment, GoalEvaluator } from '../../../advice/goal-evaluator';
import type { Model, Predictor } from '../../../models/model';
import { type Configuration, configurationKey } from '../../../space/dimension';
import { compile, nodesOf, type Scope } from '../../../space/expression';
import { baselineName, type Syntax } from '../../../space/syntax';
import type { Option, Recommendation } from '../../../study/findings';
import type { Sample } from '../../../study/sample';
import type { Goal } from '../../../study/study';

const EVEN_CHANCE = 0.5;
const MIRRORED = { '<=': '>=', '<': '>', '>=': '<=', '>': '<' } as const;

/** A fixed bound that the goal sets on a metric or on the cost. */
export interface Limit {
  readonly operator: keyof typeof MIRRORED;
  readonly value: number;
}

/**
 * `unsure`: it is expected to meet the requirements, but too narrowly to qualify. `fails`: it is not expected to run.
 * `elsewhere`: it does not have the goal's `given` values, so the goal says nothing of it.
 */
export type Standing = 'meets' | 'unsure' | 'misses' | 'fails' | 'cutoff' | 'elsewhere';

export const STANDING_WORDS: Readonly<Record<Standing, string>> = {
  meets: 'meets the goal',
  unsure: 'may miss the goal',
  misses: 'misses the goal',
  fails: 'is likely to fail',
  cutoff: 'was cut off as too slow',
  elsewhere: "lacks the goal's given values",
};

export type Judgement = Assessment & { readonly standing: Standing };

/** The study's goal, judged by the same rules as the recommendation was. */
export class GoalView {
  readonly goal: Goal;
  /** Without requirements everything that runs meets the goal, and there is nothing to draw. */
  readonly hasRequirements: boolean;
  /** The answer, or else what comes nearest. */
  readonly answer?: Option;
  /** The baseline. It has no metrics if it never ended `ok`. */
  readonly today?: Option;
  readonly isTodayTheAnswer: boolean;
  private readonly evaluator: GoalEvaluator;

  constructor(
    model: Model,
    predictor: Predictor,
    readonly recommendation: Recommendation,
  ) {
    this.goal = recommendation.goal;
    this.hasRequirements = this.goal.require.length > 0;
    this.answer = recommendation.answer ?? recommendation.nearest;
    this.evaluator = new GoalEvaluator(model, predictor, this.goal);
    const { baseline } = this.evaluator;
    const today = baseline && this.evaluator.describe(this.evaluator.assess([baseline.configuration])[0]);
    this.today = today && (Object.keys(baseline.metrics).length > 0 ? today : { ...today, metrics: {} });
    const [todayKey, answerKey] = [today, this.answer].map((each) => each && configurationKey(each.configuration));
    this.isTodayTheAnswer = today !== undefined && todayKey === answerKey;
  }

  judge(configurations: readonly Configuration[]): Judgement[] {
    return this.evaluator.assess(configurations).map((each) => ({ ...each, standing: this.standingOf(each) }));
  }

  qualifying(configurations: readonly Configuration[]): Option[] {
    const eligible = configurations.filter((configuration) => this.evaluator.isEligible(configuration));
    return this.evaluator.assess(eligible).flatMap((each) => (each.qualifies ? this.evaluator.describe(each) : []));
  }

  /** Whether this one deployment met the requirements. Undefined when the goal says nothing of it. */
  wasMetBy(sample: Pick<Sample, 'configuration' | 'metrics' | 'status'>): boolean | undefined {
    const { criteria } = this.evaluator;
    if (sample.status !== 'ok' || !criteria.isGiven(sample.configuration)) return undefined;
    return criteria.isMet(this.scopeOf(sample));
  }

  costOf(configuration: Configuration): number {
    return Number(this.evaluator.criteria.costOf(configuration));
  }

  objectiveOf(sample: Pick<Sample, 'configuration' | 'metrics'>): number {
    return this.evaluator.criteria.objective(this.scopeOf(sample));
  }

  /** Only what can be drawn as a line: `name` against something that is the same for every configuration. */
  limitsOn(name: string): Limit[] {
    const scope = this.scopeOf({ configuration: this.goal.given, metrics: {} });
    const isFixed = (syntax: Syntax): boolean =>
      nodesOf(syntax).every(
        (node) =>
          node.kind !== 'name' || node.name.startsWith(baselineName('')) || Object.hasOwn(this.goal.given, node.name),
      );
    const limitsIn = (syntax: Syntax): Limit[] => {
      if (syntax.kind === 'and') return syntax.operands.flatMap(limitsIn);
      if (syntax.kind !== 'ordering') return [];
      const side = syntax.operands.findIndex((operand) => operand.kind === 'name' && operand.name === name);
      if (side < 0 || !isFixed(syntax.operands[1 - side])) return [];
      const operator = syntax.operator as Limit['operator'];
      const value = Number(compile(syntax.operands[1 - side])(scope));
      return Number.isFinite(value) ? [{ operator: side === 0 ? operator : MIRRORED[operator], value }] : [];
    };
    return this.evaluator.criteria.requirements.flatMap(({ syntax }) => limitsIn(syntax));
  }

  private scopeOf({ configuration, metrics }: Pick<Sample, 'configuration' | 'metrics'>): Scope {
    return this.evaluator.criteria.scopeOf(configuration, metrics, this.evaluator.baseline);
  }

  private standingOf({ configuration, qualifies, unmet, feasibility, group }: Assessment): Standing {
    if (!this.evaluator.criteria.isGiven(configuration)) return 'elsewhere';
    if (qualifies) return 'meets';
    if (group?.isCutOff && !group.hasFailed) return 'cutoff';
    if (feasibility < EVEN_CHANCE) return 'fails';
    return unmet.length > 0 ? 'misses' : 'unsure';
  }
}

export function isMiss(standing: Standing | undefined): boolean {
  return standing === 'misses' || standing === 'fails';
}
