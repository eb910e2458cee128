import type { Assessment, GoalEvaluator } from '../advice/goal-evaluator';
import { deviation, mean, Z_90 } from '../numerics/statistics';
import { studentLimit } from '../numerics/student';
import { completeFrom } from '../space/check-configuration';
import { type Configuration, changesFrom, configurationKey } from '../space/dimension';
import { stepsOfControls } from './controls';

/** A smaller gain, as a fraction of the objective, is not worth changing a setting for. */
export const LEAST_WORTHWHILE_GAIN = 0.01;
/** A change must bring more than noise does in this share of deployments. `npm run bench:verdicts` checks these three. */
const NOISE_COVERED = 0.9;
/** Fewer changes never cost more than this share of the gain, nor this of the objective unless noise is as large. */
const MOST_OF_GAIN = 0.5;
const MOST_OF_OBJECTIVE = 0.25;
/** Without pairs, the model must expect a gain of this many deviations before it is believed. */
const CLEAR_DEVIATIONS = 2;
const EVEN_CHANCE = 0.5;

/** It has neither failed nor missed a requirement, and probably will not. */
export function meetsGoal({ unmet, chance, loss }: Assessment): boolean {
  return unmet.length === 0 && chance >= EVEN_CHANCE && Number.isFinite(loss);
}

/** One standard deviation of the objective's true value. */
function doubtOf({ losses }: Assessment): number {
  return deviation(losses.filter(Number.isFinite)) || 0;
}

/**
 * Chooses what to hold against the baseline. Each changed setting is charged a price, which is what noise can do to a
 * deployment, so a setting changes only where it is seen to bring more than that.
 */
export class LeastChange {
  readonly today: Assessment;
  /** The baseline runs and meets the requirements, so keeping it is an answer. */
  readonly canKeep: boolean;
  /** Those that meet the goal, by their objective alone and the best first. */
  private readonly candidates: readonly Assessment[];
  private readonly price: number;
  /** The worst loss that fewer changes may lead to. */
  private readonly worstLoss: number;

  /** The candidates are all that has run and `others`, but never the baseline or anything in `rejected`. */
  constructor(
    private readonly evaluator: GoalEvaluator,
    private readonly baseline: Configuration,
    private readonly rejected: readonly Configuration[] = [],
    others: readonly Configuration[] = [],
  ) {
    [this.today] = evaluator.assess([baseline]);
    const { unmet, feasibility, loss } = this.today;
    this.canKeep =
      evaluator.isEligible(baseline) && unmet.length === 0 && feasibility >= EVEN_CHANCE && Number.isFinite(loss);
    const ran = [...evaluator.sampleGroups.values()].filter(({ ok }) => ok.length > 0);
    const meeting = this.assessAllowed([...ran.map(({ configuration }) => configuration), ...others]).filter(meetsGoal);
    // What is close to a limit gets its turn only when nothing safer would be a gain.
    const safe = meeting.filter(({ qualifies }) => qualifies);
    this.candidates = safe.some((each) => this.gainOf(each) > 0) ? safe : meeting;

    const [best = this.today] = this.candidates;
    const size = this.sizeOf(best);
    this.price = Math.max(LEAST_WORTHWHILE_GAIN * size, Z_90 * doubtOf(best), this.noiseLimitAt(size));
    const slack = Math.max(MOST_OF_OBJECTIVE * size, this.price);
    this.worstLoss = best.loss + Math.min(slack, MOST_OF_GAIN * Math.abs(this.gainOf(best)));
  }

  /** The best once its changes are paid for. It may never have been deployed. Undefined when nothing meets the goal. */
  challenger(): Assessment | undefined {
    const leader = this.cheapest(this.candidates);
    // A wrong guess would waste every pair, so what has not run must lead by more than the doubt about it.
    const isSafe = (each: Assessment): boolean =>
      leader !== undefined && each.qualifies && this.charged(each) + doubtOf(each) < this.charged(leader);
    return this.cheapest(this.simplifications().filter(isSafe)) ?? leader;
  }

  /** The same for advice that no pair will check. After a failure or a cutoff, only what has run is safe to advise. */
  provenChallenger(): Assessment | undefined {
    const hasSeenFailures = [...this.evaluator.sampleGroups.values()].some(
      (group) => group.hasFailed || group.isCutOff,
    );
    return hasSeenFailures ? this.cheapest(this.candidates) : this.challenger();
  }

  /** Whether nothing is better by more than the price of a change. */
  isAmongBest(configuration: Configuration): boolean {
    const [assessment] = this.evaluator.assess([configuration]);
    const leader = this.cheapest(this.candidates);
    return (
      leader !== undefined && meetsGoal(assessment) && this.charged(assessment) <= this.charged(leader) + this.price
    );
  }

  /**
   * Configurations never deployed that may do as well with fewer changes, the most hopeful first. One that does becomes
   * the leader, and one that does not shows the model which changes matter.
   */
  trials(): Configuration[] {
    const leader = this.cheapest(this.candidates);
    const hopeOf = (each: Assessment): number => this.charged(each) - doubtOf(each);
    return this.simplifications()
      .filter((each) => !each.group && each.chance > 0 && each.loss - doubtOf(each) <= this.worstLoss)
      .filter((each) => leader && hopeOf(each) < this.charged(leader))
      .sort((left, right) => Number(meetsGoal(right)) - Number(meetsGoal(left)) || hopeOf(left) - hopeOf(right))
      .map(({ configuration }) => configuration);
  }

  /** Any change is a gain over a baseline that does not meet the goal. */
  gainOf({ loss }: Assessment): number {
    return this.canKeep ? this.today.loss - loss : Number.POSITIVE_INFINITY;
  }

  /** Whether the model alone puts one ahead of the other, beyond doubt and with its changes paid for. */
  isClearlyAhead(one: Assessment, other: Assessment): boolean {
    const { model } = this.evaluator;
    // Until something has been held out or measured twice, the model has only guessed at the noise.
    const isChecked =
      Object.values(model.fits).some(({ heldOut }) => heldOut) || (this.today.group?.ok.length ?? 0) > 1;
    const doubt = Math.max(CLEAR_DEVIATIONS * Math.hypot(doubtOf(one), doubtOf(other)), this.price);
    return isChecked && Math.min(other.loss - one.loss, this.charged(other) - this.charged(one)) > doubt;
  }

  /** What the price is a fraction of. An objective that can reach zero is sized by its way from the baseline too. */
  private sizeOf({ loss }: Assessment): number {
    const { criteria, model } = this.evaluator;
    const { names } = criteria.objectiveExpression;
    const reachesZero = loss === 0 || model.samples.some(({ metrics }) => names.some((name) => metrics[name] <= 0));
    return Math.max(Math.abs(loss), (reachesZero && Math.abs(this.today.loss - loss)) || 0);
  }

  /** A model that is free to bend takes noise for effects, so the noise is read from one control to the next. */
  private noiseLimitAt(size: number): number {
    const steps = stepsOfControls(this.evaluator.criteria, this.evaluator.model.samples);
    if (steps.length === 0) return 0;
    const noise = size * Math.sqrt(mean(steps.map((step) => step ** 2)) / 2);
    // A few controls may agree by luck, which Student's limit allows for.
    return noise * studentLimit(NOISE_COVERED, Math.max(2, steps.length));
  }

  private charged({ loss, configuration }: Assessment): number {
    return loss + this.price * Object.keys(changesFrom(this.baseline, configuration)).length;
  }

  private cheapest(assessments: readonly Assessment[]): Assessment | undefined {
    return assessments
      .filter(({ loss }) => loss <= this.worstLoss)
      .sort((left, right) => this.charged(left) - this.charged(right))[0];
  }

  /** The ways back to the baseline from the best and from the leader, and the leader with one change more or less. */
  private simplifications(): Assessment[] {
    const [best, leader] = [this.candidates[0], this.cheapest(this.candidates)];
    if (!leader) return [];
    const paths = [...new Set([best, leader])].flatMap((start) => this.pathHome(start));
    const steps = [this.baseline, best.configuration].flatMap((target) => this.steps(leader, target));
    return [...new Map([...paths, ...steps].map((each) => [configurationKey(each.configuration), each])).values()];
  }

  /** Ablation analysis by a surrogate (Biedenkapp et al., 2017): each step undoes the change that is missed least. */
  private pathHome(start: Assessment): Assessment[] {
    const path: Assessment[] = [];
    for (let [next] = this.steps(start, this.baseline); next; [next] = this.steps(next, this.baseline)) path.push(next);
    return path;
  }

  /** Each way to give one setting the target's value, the best first. Those that cannot move alone move in twos. */
  private steps({ configuration }: Assessment, target: Configuration): Assessment[] {
    const moved = (...names: string[]): Configuration => {
      const kept = Object.entries(configuration).filter(([name]) => !names.includes(name));
      return completeFrom({ ...target, ...Object.fromEntries(kept) }, {}, this.evaluator.space.dimensions);
    };
    const names = Object.keys(changesFrom(target, configuration));
    const singles = names.map((name) => moved(name));
    const tied = names.filter((_, index) => !this.evaluator.isEligible(singles[index]));
    const doubles = tied.flatMap((name, index) => tied.slice(index + 1).map((other) => moved(name, other)));
    return this.assessAllowed([...singles, ...doubles]).sort(
      (left, right) => Number(meetsGoal(right)) - Number(meetsGoal(left)),
    );
  }

  /** The best objective comes first. */
  private assessAllowed(configurations: readonly Configuration[]): Assessment[] {
    const barred = [this.baseline, ...this.rejected].map(configurationKey);
    return this.evaluator
      .assess(
        configurations.filter((each) => this.evaluator.isEligible(each) && !barred.includes(configurationKey(each))),
      )
      .sort((left, right) => left.loss - right.loss);
  }
}
