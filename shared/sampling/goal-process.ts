import { atMost, type Dataset, type Observations } from '../models/data/observations';
import { restore, type Target } from '../models/data/target';
import { Posterior } from '../models/gaussian-process/posterior';
import { MAX_TRAINING_ROWS, train } from '../models/gaussian-process/train';
import type { Random } from '../numerics/random';
import { deviation, extent, mean, median } from '../numerics/statistics';
import type { Row } from '../space/encoding';

// The constants from here to the blank line are checked by `npm run bench:tuning`.
/** The most L-BFGS steps. */
const ROUND_STEPS = 16;
/** The worse half is squeezed from this many deviations on at the soonest, or ties for the best would flatten it. */
const LEAST_REACH = 0.02;

/** A normal distribution over what a process learns. */
export interface Guess {
  readonly mean: number;
  readonly variance: number;
}

/**
 * A Gaussian process of one metric. If the objective names the metric, the worse half of its values is squeezed first,
 * so that the process spends its detail on what is good, and not on how bad a cliff is.
 */
export class GoalProcess {
  readonly posterior: Posterior;
  private readonly target: Target;
  private readonly unsqueeze: (learned: number) => number;

  /** `sign` is 1 if higher values are worse for the objective, -1 if they are better, and 0 if neither. */
  constructor(
    readonly metric: string,
    { data, target }: Observations,
    sign: number,
    random: Random,
  ) {
    const targets = [...data.targets, ...(data.bounds?.targets ?? [])];
    const pivot = median(targets);
    const reach = Math.max(LEAST_REACH, extent(targets.map((value) => sign * (pivot - value)))[1]);
    const excessOf = (value: number): number => Math.max(0, sign * (value - pivot)) / reach;
    const bent = (value: number, bend: (excess: number) => number): number =>
      value + sign * reach * (bend(excessOf(value)) - excessOf(value));
    const squeezed = targets.map((value) => bent(value, Math.log1p));
    const [centre, spread] = [mean(squeezed), deviation(squeezed) || 1];
    const squeeze = (value: number): number => (bent(value, Math.log1p) - centre) / spread;
    const learned: Dataset = {
      ...data,
      targets: data.targets.map(squeeze),
      noises: data.noises.map((noise, row) => noise / (spread * (1 + excessOf(data.targets[row]))) ** 2),
      bounds: data.bounds && { ...data.bounds, targets: data.bounds.targets.map(squeeze) },
    };
    // No sample is taken for wild, since a lone good one is what the search is for, and a lone bad one may be a cliff.
    const { process } = train(atMost(MAX_TRAINING_ROWS, learned, random), { maxSteps: ROUND_STEPS, trustsAll: true });
    this.posterior = new Posterior(process, data.columns);
    this.target = target;
    this.unsqueeze = (value) => bent(centre + spread * value, Math.expm1);
  }

  guesses(rows: readonly Row[]): Guess[] {
    const variances = this.posterior.variances(rows);
    return this.posterior.means(rows).map((mean, row) => ({ mean, variance: variances[row] }));
  }

  /** In the metric's own units. */
  valueAt({ mean, variance }: Guess, deviations: number): number {
    return restore(this.target, this.unsqueeze(mean + deviations * Math.sqrt(variance)));
  }
}
