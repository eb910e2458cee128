import { type Assessment, GoalEvaluator } from '../advice/goal-evaluator';
import { recommend } from '../advice/recommend';
import { type Series, seriesOf, wholePairs } from '../advice/sample-groups';
import { goalWarnings } from '../findings/study-warnings';
import type { Model, Predictor } from '../models/model';
import { type Configuration, changesFrom, configurationKey, valueIn } from '../space/dimension';
import { type BaselineFindings, type Challenger, LEAST_PAIRS } from '../study/baseline';
import type { Change, Verdict } from '../study/comparison';
import type { FindingWarning, Option, Recommendation } from '../study/findings';
import { measuredMetrics } from '../study/sample';
import type { Goal } from '../study/study';
import { counted } from '../text/quantities';
import { changeOf, gapOfPairs, type PairedValues } from '../verdicts/change';
import { controlsOf, describeFailures, isBaselineDown } from './controls';
import { LeastChange, meetsGoal } from './least-change';
import { pairedObjectives, pairedValues, rejectionOf, verdictOn } from './pairs';
import { countChanges, describeExpectedGain, describeGain, listChanges } from './wording';

const KEEP = 'Keep what you have';
const MORE_PAIRS = `${KEEP} for now, or raise the budget or "goal.verify" for more pairs.`;

export interface Advice {
  readonly recommendation: Recommendation;
  /** Present when the model has a baseline. */
  readonly baseline?: BaselineFindings;
  readonly warnings: readonly FindingWarning[];
}

interface Decision {
  readonly verdict: Verdict;
  /** Absent when nothing meets the goal. */
  readonly answer?: Assessment;
  /** What may be better, but was not shown to be. */
  readonly doubted?: Assessment;
  /** The pairs that the text speaks of. */
  readonly series?: Series;
  readonly text: string;
}

/** Answers a goal that `checkGoal` accepts. With a baseline, the answer is the baseline unless something beats it. */
export function advise(model: Model, predictor: Predictor, goal: Goal): Advice {
  const plain = recommend(model, predictor, goal);
  if (!model.baseline) return { recommendation: plain, warnings: goalWarnings(plain) };
  const contest = new Contest(new GoalEvaluator(model, predictor, goal), plain);
  const decision = contest.decide();
  const recommendation = contest.recommendationOf(decision);
  return { recommendation, baseline: contest.findingsOf(decision), warnings: goalWarnings(recommendation) };
}

/** The advice of a study in which no deployment ended `ok`. */
export function withoutMeasurements({ baseline, samples }: Model, goal: Goal): Advice {
  const text = `Today's configuration ${describeFailures(controlsOf(samples)) ?? 'has not been measured'}, and nothing else ran.`;
  return {
    recommendation: { goal, alternatives: [] },
    baseline: baseline && { verdict: 'inconclusive', metrics: {}, changes: {}, text },
    warnings: [],
  };
}

/** The baseline against its challengers, under one goal. */
class Contest {
  private readonly baseline: Configuration;
  private readonly choice: LeastChange;
  /** Those whose controls were this baseline, which they are not under other `given` values. */
  private readonly series: readonly Series[];
  private readonly rejected: readonly Series[];

  constructor(
    private readonly evaluator: GoalEvaluator,
    private readonly plain: Recommendation,
  ) {
    const { model, criteria } = evaluator;
    this.baseline = evaluator.baseline?.configuration as Configuration;
    this.series = seriesOf(isBaselineDown(model.samples) ? [] : model.samples).filter(
      ({ configuration, pairs }) =>
        isSame(pairs[0].control.configuration, this.baseline) && evaluator.isEligible(configuration),
    );
    this.rejected = this.series.filter((series) => rejectionOf(criteria, series, model.samples));
    const out = this.rejected.map(({ configuration }) => configuration);
    this.choice = new LeastChange(evaluator, this.baseline, out, plain.answer && [plain.answer.configuration]);
  }

  decide(): Decision {
    const series = this.standingSeries();
    if (!series) return this.byModel(this.choice.provenChallenger());
    const [challenger] = this.evaluator.assess([series.configuration]);
    if (!meetsGoal(challenger)) return this.afterMiss(series, challenger);
    return wholePairs(series).length < LEAST_PAIRS
      ? this.byModel(challenger, series)
      : this.byPairs(series, challenger);
  }

  recommendationOf({ answer: chosen, doubted }: Decision): Recommendation {
    const { plain, evaluator } = this;
    if (!chosen) return { goal: plain.goal, nearest: plain.nearest ?? plain.answer, alternatives: [] };
    const answer = evaluator.describe(chosen);
    const sign = plain.goal.direction === 'minimize' ? 1 : -1;
    const gainOf = ({ objective }: Option): number => sign * (answer.objective - objective);
    const others = [plain.promising, plain.answer, ...plain.alternatives]
      .filter((option) => option !== undefined)
      .filter(({ configuration }) => !isSame(configuration, chosen.configuration));
    const promising = evaluator
      .assess(others.map(({ configuration }) => configuration))
      .find((each) => each.evidence !== 'verified' && this.choice.isClearlyAhead(each, chosen));
    const hope = doubted ?? promising;
    return {
      goal: plain.goal,
      answer,
      alternatives: others.filter((option) => option !== plain.promising && gainOf(option) <= 0),
      promising: hope && evaluator.describe(hope),
    };
  }

  findingsOf({ verdict, answer, series, text }: Decision): BaselineFindings {
    const challenger = series && this.challengerOf(series);
    const changes = answer ? changesFrom(this.baseline, answer.configuration) : {};
    const isKept = verdict === 'same' && answer === this.choice.today;
    const unchanged = this.evaluator.model.metrics.map(({ name }) => [name, { change: 0, low: 0, high: 0 }]);
    const metrics = isKept ? Object.fromEntries(unchanged) : (challenger?.metrics ?? {});
    return { verdict, metrics, changes, challenger, text };
  }

  /** The study's own goal is answered by its last challenger. Another goal may have a better one. */
  private standingSeries(): Series | undefined {
    const { model, criteria } = this.evaluator;
    const isOwnGoal = model.goal && questionOf(model.goal) === questionOf(criteria.goal);
    const standing = this.series.filter(
      (series) => !this.rejected.includes(series) && (isOwnGoal || this.choice.isAmongBest(series.configuration)),
    );
    return standing.findLast((series) => wholePairs(series).length >= LEAST_PAIRS) ?? standing.at(-1);
  }

  private byPairs(series: Series, challenger: Assessment): Decision {
    const { today, canKeep } = this.choice;
    const verdict = this.verdictOn(series);
    const gain = this.gainIn(series);
    if (!canKeep || verdict === 'better') {
      const change = `${gain}, by changing ${this.countAndList(challenger)}.`;
      const text = canKeep
        ? `${change[0].toUpperCase()}${change.slice(1)}`
        : `${this.whyNotKept()} The answer gives ${change}`;
      return { verdict, answer: challenger, series, text };
    }
    if (verdict !== 'inconclusive') return this.keep(series);
    const pairs = counted(wholePairs(series).length, 'pair');
    const text = `Cannot tell whether ${this.list(challenger)} beats today: ${pairs} gave ${gain}, which noise could explain. ${MORE_PAIRS}`;
    return { verdict, answer: today, doubted: challenger, series, text };
  }

  /** The challenger probably misses a requirement, but the pairs were too few or did not agree. */
  private afterMiss(series: Series, challenger: Assessment): Decision {
    const { today, canKeep } = this.choice;
    if (!canKeep) return this.byModel(this.choice.provenChallenger());
    if (this.verdictOn(series) === 'same') return this.keep(series);
    const requirements = challenger.unmet.join(' and ') || 'the requirements';
    const text = `Cannot tell whether ${this.list(challenger)} meets ${requirements}, after ${counted(wholePairs(series).length, 'pair')}. ${MORE_PAIRS}`;
    return { verdict: 'inconclusive', answer: today, series, text };
  }

  /** With too few pairs no gain is claimed, but the model may still be sure enough to advise. */
  private byModel(challenger: Assessment | undefined, series?: Series): Decision {
    const { today, canKeep } = this.choice;
    const verdict = 'inconclusive';
    if (!canKeep) {
      const advice = challenger ? `The answer changes ${this.countAndList(challenger)}.` : this.whyNoAnswer();
      return { verdict, answer: challenger, text: `${this.whyNotKept()} ${advice} No gain is claimed.` };
    }
    const hasTriedOthers = [...this.evaluator.sampleGroups.values()].some((group) => group !== today.group);
    if (!challenger && hasTriedOthers) return this.keep(this.rejected.at(-1));
    if (!challenger) return { verdict, answer: today, text: `${KEEP} for now: nothing else has been tried.` };

    const isAhead = this.choice.isClearlyAhead(challenger, today);
    // Once the most promising challenger has lost, it takes a clear lead to be in doubt again.
    const hasLost = this.rejected.some(({ pairs }) => pairs.every((pair) => pair.challenger.status === 'ok'));
    if (hasLost ? !isAhead : this.choice.isClearlyAhead(today, challenger)) return this.keep(this.rejected.at(-1));
    const lack = `A verdict takes ${LEAST_PAIRS} pairs beside the baseline, and it had ${series ? wholePairs(series).length : 'none'}.`;
    if (!isAhead) {
      const text = `Cannot tell whether ${this.list(challenger)} beats today. ${lack} ${KEEP} for now.`;
      return { verdict, answer: today, doubted: challenger.loss < today.loss ? challenger : undefined, series, text };
    }
    const { objective, direction } = this.evaluator.criteria.goal;
    const [before, after] = [today, challenger].map(({ loss }) => (direction === 'minimize' ? loss : -loss));
    const text = `Not confirmed: the model expects ${describeExpectedGain(objective, { before, after })}, by changing ${this.countAndList(challenger)}. ${lack}`;
    return { verdict, answer: challenger, series, text };
  }

  private keep(series: Series | undefined): Decision {
    const story = series ? ` The challenger, ${this.list(series)}, ${this.fateOf(series)}.` : '';
    const text = `${KEEP}: nothing that was tried was shown to beat it.${story}`;
    return { verdict: 'same', answer: this.choice.today, series, text };
  }

  private fateOf(series: Series): string {
    const rejection = rejectionOf(this.evaluator.criteria, series, this.evaluator.model.samples);
    if (rejection?.reason === 'failed')
      return describeFailures(series.pairs.map(({ challenger }) => challenger)) as string;
    return rejection?.reason === 'missed' ? `missed ${rejection.requirement}` : `gave ${this.gainIn(series)}`;
  }

  private whyNoAnswer(): string {
    const { criteria, baseline } = this.evaluator;
    return criteria.isRelative && Object.keys(baseline?.metrics ?? {}).length === 0
      ? 'The goal names the baseline, so nothing can be judged by it.'
      : 'Nothing else is known to meet the goal.';
  }

  private whyNotKept(): string {
    const { unmet } = this.choice.today;
    if (!this.evaluator.isEligible(this.baseline))
      return "Today's configuration is not in the space with the given values.";
    const failures = describeFailures(
      this.evaluator.model.samples.filter(({ configuration }) => isSame(configuration, this.baseline)),
    );
    const miss = unmet.length > 0 ? `misses ${unmet.join(' and ')}` : 'cannot be trusted to meet the goal';
    return `Today's configuration ${failures ?? miss}.`;
  }

  private challengerOf(series: Series): Challenger {
    const pairs = wholePairs(series);
    const metrics = this.evaluator.model.metrics.flatMap(({ name }) => {
      const change = changeIn(pairedValues(pairs, (sample) => measuredMetrics(sample)[name]));
      return change ? [[name, change] as const] : [];
    });
    return {
      changes: changesFrom(this.baseline, series.configuration),
      pairs: pairs.length,
      metrics: Object.fromEntries(metrics),
      objective: changeIn(pairedObjectives(this.evaluator.criteria, series)),
    };
  }

  private verdictOn(series: Series): Verdict {
    return verdictOn(this.evaluator.criteria, series, this.evaluator.model.samples);
  }

  private gainIn(series: Series): string {
    const { criteria } = this.evaluator;
    const { objective } = criteria.goal;
    return describeGain(objective, pairedObjectives(criteria, series)) ?? `no figure for ${objective}`;
  }

  private list({ configuration }: { configuration: Configuration }): string {
    return listChanges(changesFrom(this.baseline, configuration));
  }

  /** "2 of 24 settings: pool=64 cache=on". A `given` dimension is a fact, and no setting. */
  private countAndList({ configuration }: Assessment): string {
    const { space, criteria } = this.evaluator;
    const settings = space.dimensions.filter(({ name }) => valueIn(criteria.goal.given, name) === undefined);
    const changes = changesFrom(this.baseline, configuration);
    return `${countChanges(changes, settings.length)}: ${listChanges(changes)}`;
  }
}

function changeIn(values: readonly PairedValues[]): Change | undefined {
  const gap = gapOfPairs(values);
  return gap && changeOf(gap);
}

function isSame(left: Configuration, right: Configuration): boolean {
  return configurationKey(left) === configurationKey(right);
}

function questionOf({ direction, objective, require, given }: Goal): string {
  return JSON.stringify([direction, objective, require, configurationKey(given)]);
}
