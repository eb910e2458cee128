import { type Belief, type Model, type Predictor, spreadOf } from '../models/model';
import { Random } from '../numerics/random';
import { completeFrom } from '../space/check-configuration';
import { type Configuration, configurationKey } from '../space/dimension';
import type { Scope } from '../space/expression';
import type { Evidence, Option } from '../study/findings';
import type { Goal } from '../study/study';
import { Criteria, namesBaseline, type Reference, referenceOf } from './criteria';
import { ModelledSpace } from './modelled-space';
import { refinedBeliefs } from './refine';
import { measuredMediansOf, mediansOf, type SampleGroup, seriesOf, wholePairs } from './sample-groups';

/** Chances and expected improvements are averaged over this many scenarios, each a possible value for every metric. */
const SCENARIOS = 50;

/** The least `chance` with which a configuration qualifies. It is lower for one that was seen to meet the goal. */
const CHANCE_NEEDED: Readonly<Record<Evidence, number>> = { predicted: 0.9, measured: 0.8, verified: 0.6 };

type Beliefs = Readonly<Record<string, Belief>>;

export interface Assessment extends Pick<Option, 'configuration' | 'evidence' | 'chance' | 'unmet'> {
  readonly group?: SampleGroup;
  /** The objective, signed so that lower is better. */
  readonly loss: number;
  /** The loss in each scenario, infinite where a requirement is missed. All configurations share the same scenarios. */
  readonly losses: Float64Array;
  readonly shortfall: number;
  /** The chance that a deployment ends `ok`. */
  readonly feasibility: number;
  readonly qualifies: boolean;
}

/** Assesses configurations against a goal, by what the model predicts and by what was measured. */
export class GoalEvaluator extends ModelledSpace {
  readonly criteria: Criteria;
  /** The model's baseline under the goal's `given` values, since a gain is measured on the same facts. */
  readonly baseline?: Reference;
  private readonly baselineBeliefs: Beliefs = {};
  /** For each challenger, the baseline as it was measured beside it. */
  private readonly pairedBaselines = new Map<string, Reference | undefined>();
  private readonly metrics: readonly string[];
  private readonly inObjective: readonly string[];
  private readonly inRequirements: readonly string[];
  /** Those of `inRequirements` that are held against something other than the baseline. */
  private readonly inFixedLimits: readonly string[];
  /** For each metric, a standard normal value for each scenario. */
  private readonly normalDraws: Readonly<Record<string, readonly number[]>>;

  constructor(model: Model, predictor: Predictor, goal: Goal) {
    super(model, predictor);
    this.criteria = new Criteria(goal, model.cost);
    this.metrics = model.metrics.map(({ name }) => name);
    this.inObjective = this.metrics.filter((name) => this.criteria.objectiveExpression.names.includes(name));
    const required = this.criteria.requirements.flatMap(({ names }) => names);
    this.inRequirements = this.metrics.filter((name) => required.includes(name));
    this.inFixedLimits = this.criteria.requirements.flatMap((each) => (namesBaseline(each) ? [] : each.names));
    this.normalDraws = Object.fromEntries(
      this.metrics.map((name) => [name, new Random(0, name).shuffle(normalScores(SCENARIOS))]),
    );
    if (!model.baseline) return;
    const configuration = completeFrom({ ...model.baseline, ...goal.given }, {}, model.space.dimensions);
    const group = this.groupAt(configuration);
    // The model would predict values even for a baseline that has only ever failed.
    if (!group?.hasFailed || group.ok.length > 0) [this.baselineBeliefs] = this.believe(this.metrics, [configuration]);
    this.baseline = { configuration, metrics: mapValues(this.baselineBeliefs, ({ value }) => value) };
    for (const series of seriesOf(model.samples)) {
      const controls = wholePairs(series).map(({ control }) => control);
      this.pairedBaselines.set(configurationKey(series.configuration), referenceOf(controls));
    }
  }

  /** Whether it has the goal's `given` values and is in the space, which a reused sample need not be. */
  isEligible(configuration: Configuration): boolean {
    return this.space.validPointOf(configuration) !== undefined && this.criteria.isGiven(configuration);
  }

  assess(configurations: readonly Configuration[]): Assessment[] {
    const beliefs = this.believe([...new Set([...this.inObjective, ...this.inRequirements])], configurations);
    // Learning where deployments fail takes long in a wide space, and says nothing of what has run.
    const haveAllRun = configurations.every((each) => this.groupAt(each)?.ok.length);
    const feasibility = haveAllRun ? configurations.map(() => 1) : this.predictor.feasibility(configurations);
    return configurations.map((each, index) => this.assessOne(each, beliefs[index], feasibility[index]));
  }

  /** The assessment as users see it, with every metric. */
  describe({ configuration, evidence, chance, unmet, group, loss }: Assessment): Option {
    const [beliefs] = this.believe(this.metrics, [configuration]);
    return {
      configuration,
      evidence,
      objective: this.criteria.goal.direction === 'minimize' ? loss : -loss,
      cost: this.criteria.costOf(configuration),
      metrics: mapValues(beliefs, ({ value, low, high }) => ({ value, low, high })),
      measured: group?.ok.length ? { metrics: measuredMediansOf(group), deployments: group.ok.length } : undefined,
      chance,
      unmet,
    };
  }

  private believe(metrics: readonly string[], configurations: readonly Configuration[]): Beliefs[] {
    const columns = metrics.map((metric) => refinedBeliefs(this, metric, configurations));
    return configurations.map((_, index) => Object.fromEntries(metrics.map((name, at) => [name, columns[at][index]])));
  }

  private assessOne(configuration: Configuration, beliefs: Beliefs, predictedFeasibility: number): Assessment {
    const { criteria } = this;
    const group = this.groupAt(configuration);
    const hasRun = group !== undefined && group.ok.length > 0;
    const feasibility = group?.hasFailed || group?.isCutOff ? 0 : hasRun ? 1 : predictedFeasibility;
    const expectedMetrics = mapValues(beliefs, ({ value }) => value);
    const expected = criteria.scopeOf(configuration, expectedMetrics, this.baseline);
    const seen = hasRun ? this.measuredScope(group) : expected;
    const unmet = criteria.unmet(seen);
    const evidence = hasRun ? (group.isVerified && unmet.length === 0 ? 'verified' : 'measured') : 'predicted';
    const loss = criteria.loss(expected);
    const losses = this.lossesOf(configuration, beliefs, loss);
    const chance = (feasibility * losses.filter(Number.isFinite).length) / SCENARIOS;
    const qualifies = unmet.length === 0 && Number.isFinite(loss) && chance >= CHANCE_NEEDED[evidence];
    const shortfall = criteria.shortfall(seen);
    return { configuration, evidence, chance, unmet, group, loss, losses, shortfall, feasibility, qualifies };
  }

  private measuredScope(group: SampleGroup): Scope {
    const baseline = this.pairedBaselines.get(configurationKey(group.configuration)) ?? this.baseline;
    return this.criteria.scopeOf(group.configuration, mediansOf(group), baseline);
  }

  /** A fixed limit must hold in a deployment, noise and all. The baseline is as noisy, so with it true values count. */
  private requirementWidth(belief: Belief, metric: string): number {
    if (this.inFixedLimits.includes(metric)) return spreadOf(belief);
    return Math.hypot(belief.deviation, this.baselineBeliefs[metric]?.deviation ?? 0);
  }

  /** The objective is judged by its true value. */
  private lossesOf(configuration: Configuration, beliefs: Beliefs, expectedLoss: number): Float64Array {
    const values: Record<string, number> = Object.create(null);
    const scope = this.criteria.scopeOf(configuration, values, this.baseline);
    const drawValues = (
      metrics: readonly string[],
      scenario: number,
      widthOf: (belief: Belief, metric: string) => number,
    ): void => {
      for (const metric of metrics) {
        const belief = beliefs[metric];
        const step = this.normalDraws[metric][scenario] * widthOf(belief, metric);
        values[metric] = belief.scale === 'log' ? belief.value * Math.exp(step) : belief.value + step;
      }
    };
    return new Float64Array(SCENARIOS).map((_, scenario) => {
      drawValues(this.inRequirements, scenario, (belief, metric) => this.requirementWidth(belief, metric));
      if (!this.criteria.isMet(scope)) return Number.POSITIVE_INFINITY;
      drawValues(this.inObjective, scenario, ({ deviation }) => deviation);
      const loss = this.inObjective.length > 0 ? this.criteria.loss(scope) : expectedLoss;
      return Number.isFinite(loss) ? loss : Number.POSITIVE_INFINITY;
    });
  }
}

/** Evenly spaced quantiles of the standard normal distribution, by Tukey's lambda approximation. */
export function normalScores(count: number): number[] {
  return Array.from({ length: count }, (_, rank) => {
    const share = (rank + 0.5) / count;
    return 4.91 * (share ** 0.14 - (1 - share) ** 0.14);
  });
}

function mapValues<From, To>(record: Readonly<Record<string, From>>, change: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]));
}
