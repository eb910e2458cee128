import type { Random } from '../../numerics/random';
import { type Emissions, type Hmm, stickyChain } from '../hmm/hmm';
import { Observations } from '../hmm/observations';
import { viterbi } from '../hmm/viterbi';
import { kMeans } from '../kmeans';
import { excerpt, rollingMean, rowCountOf, type Series, sideBySide, visitsOf } from '../series';

/** A division of the steps among states. It is plain JSON, to be checkpointed. */
export interface Partition {
  /** states × statistics */
  readonly sums: readonly number[][];
  /** states × states: how often one follows the other. */
  readonly switches: readonly number[][];
  /** The tempered log-likelihood, less the cost of the switches. */
  readonly score: number;
}

const STEPS_PER_TEMPERATURE = 8;
const MOST_PASSES = 10;
const LEAST_GAIN = 0.01;
const CLUSTERING_PASSES = 3;

/** Viterbi training of a sticky HMM on one series, with the moves that lead from many states to few. */
export class Segmenter {
  readonly observations: Observations;
  private readonly summaries: Series;

  constructor(
    private readonly series: Series,
    readonly emissions: Emissions,
    private readonly plan: { readonly temperature: number; readonly switchCost: number; readonly mostStates: number },
  ) {
    const blockRows = Math.max(1, Math.round(plan.temperature / STEPS_PER_TEMPERATURE));
    this.observations = new Observations(series, emissions.statistics, plan.mostStates, blockRows);
    const firstRows = this.observations.blocks.map(({ from }) => ({ from, to: from + 1 }));
    this.summaries = excerpt(localSummaries(series, Math.ceil(plan.temperature * 0.5)), firstRows);
  }

  /** A fresh start, from clusters of the local mean and deviation. */
  start(states: number, random: Random): Partition {
    const { labels, centres } = kMeans(this.summaries, states, CLUSTERING_PASSES, random);
    return this.train(this.partitionOf(labels, centres.length).sums);
  }

  /** Joins the two states that lose least by it, counting the switches saved, and trains again. */
  merge({ sums, switches }: Partition): Partition {
    const scores = sums.map((own) => this.scoreOf(own));
    const merges = sums.flatMap((left, a) =>
      sums.slice(0, a).map((right, b) => {
        const joined = left.map((value, at) => value + right[at]);
        const saved = 1 * this.plan.switchCost * (switches[a][b] + switches[b][a]);
        return { a, b, joined, gain: this.scoreOf(joined) - scores[a] - scores[b] + saved };
      }),
    );
    const { a, b, joined } = merges.reduce((best, merge) => (merge.gain > best.gain ? merge : best));
    return this.train([joined, ...sums.filter((_, state) => state !== a && state !== b)]);
  }

  hmmOf(sums: Partition['sums']): Hmm {
    const { statistics, fit } = this.emissions;
    return { statistics, coefficients: sums.map(fit), ...stickyChain(sums.length, this.plan.switchCost) };
  }

  /** The state of each row. */
  label(hmm: Hmm): Int32Array {
    const steps = this.decode(hmm);
    const labels = new Int32Array(rowCountOf(this.series));
    for (const [step, { from, to }] of this.observations.blocks.entries()) labels.fill(steps[step], from, to);
    return labels;
  }

  private decode(hmm: Hmm): Int32Array {
    return viterbi(hmm, this.observations.logLikelihoods(hmm.coefficients), this.observations.runs);
  }

  private train(initial: Partition['sums']): Partition {
    const pass = (sums: Partition['sums']): Partition => this.partitionOf(this.decode(this.hmmOf(sums)), sums.length);
    let partition = pass(initial);
    for (let passes = 1; passes < MOST_PASSES; passes++) {
      const next = pass(partition.sums);
      if (next.score < partition.score + LEAST_GAIN) break;
      partition = next;
    }
    return partition;
  }

  /** States with no steps are dropped. */
  private partitionOf(labels: Int32Array, states: number): Partition {
    const allSums = this.observations.labelledSums(labels, states);
    const alive = allSums.flatMap((sums, state) => (sums[0] > 0 ? [state] : []));
    const sums = alive.map((state) => Array.from(allSums[state]));
    const switches = alive.map(() => alive.map(() => 0));
    let score = sums.reduce((total, own) => total + this.scoreOf(own), 0);
    for (const run of this.observations.runs) {
      for (const { from } of visitsOf(labels, [run]).slice(1)) {
        switches[alive.indexOf(labels[from - 1])][alive.indexOf(labels[from])]++;
        score -= this.plan.switchCost;
      }
    }
    return { sums, switches, score };
  }

  private scoreOf(sums: readonly number[]): number {
    return this.emissions.fit(sums).reduce((total, coefficient, at) => total + coefficient * sums[at], 0);
  }
}

function localSummaries(series: Series, reach: number): Series {
  const means = rollingMean(series, reach);
  const squares = rollingMean({ ...series, values: series.values.map((value) => value * value) }, reach);
  const deviations = squares.values.map((square, at) => Math.sqrt(Math.max(0, square - means.values[at] ** 2)));
  return sideBySide(means, { ...series, values: deviations });
}
