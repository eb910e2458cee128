import type { Random } from '../../numerics/random';
import { clamp } from '../../numerics/statistics';
import { dot } from '../../numerics/vectors';
import { kMeans } from '../base/kmeans';
import type { Hmm } from '../base/model';
import {
  excerpt,
  removeFlicker,
  rollingMean,
  rowCountOf,
  type Series,
  SHORTEST_VISIT_ROWS,
  sideBySide,
  visitsOf,
} from '../base/series';
import { baumWelch } from '../hmm/baum-welch';
import { type Emissions, stickyChain } from '../hmm/hmm';
import { HmmObservations } from '../hmm/observations';
import { viterbi } from '../hmm/viterbi';
import { type Tempering, temperedEmissions } from './tempering';

/** A division of the steps among states. It is plain JSON, to be checkpointed. */
export interface Segmentation {
  /** states × statistics */
  readonly sums: readonly number[][];
  /** states × states: how often one follows the other. */
  readonly switches: readonly number[][];
  /** The tempered log-likelihood, less the cost of the switches. */
  readonly score: number;
}

/** For speed, rows are summed in blocks. A block is short enough that one autocorrelation time has this many. */
const STEPS_PER_TEMPERATURE = 8;
const MOST_PASSES = 10;
const LEAST_GAIN_PER_STEP = 1e-3;
const CLUSTERING_PASSES = 3;

/** Viterbi training of a sticky, tempered HMM on one series, with the moves that lead from many states to few. */
export class Segmenter {
  private readonly emissions: Emissions;
  private readonly observations: HmmObservations;
  private readonly summaries: Series;

  /** `switchCost` is in tempered nats. */
  constructor(
    private readonly series: Series,
    tempering: Tempering,
    private readonly switchCost: number,
    private readonly mostStates: number,
  ) {
    const blockRows = Math.max(1, Math.round(tempering.temperature / STEPS_PER_TEMPERATURE));
    this.emissions = temperedEmissions(tempering);
    this.observations = new HmmObservations(series, this.emissions.statistics, mostStates, blockRows);
    const firstRows = this.observations.blocks.map(({ from }) => ({ from, to: from + 1 }));
    this.summaries = excerpt(localSummaries(series, Math.ceil(tempering.temperature / 2)), firstRows);
  }

  /** A fresh start with up to `mostStates`, from clusters of the local mean and deviation. */
  start(random: Random): Segmentation {
    const { labels, centres } = kMeans(this.summaries, this.mostStates, CLUSTERING_PASSES, random);
    return this.train(this.segmentationOf(labels, centres.length).sums);
  }

  /** A start from equal slices of time, which suits a series too short to cluster. */
  startFromSlices(): Segmentation {
    const steps = this.observations.blocks.length;
    const slices = clamp(Math.floor(steps / SHORTEST_VISIT_ROWS), 1, this.mostStates);
    const labels = Int32Array.from({ length: steps }, (_, step) => (step * slices) / steps);
    return this.train(this.segmentationOf(labels, slices).sums);
  }

  /** Joins the two states that lose least by it, counting the switches saved, and trains again. */
  merge({ sums, switches }: Segmentation): Segmentation {
    const scores = sums.map((own) => this.scoreOf(own));
    const merges = sums.flatMap((left, a) =>
      sums.slice(0, a).map((right, b) => {
        const joined = left.map((value, at) => value + right[at]);
        const saved = this.switchCost * (switches[a][b] + switches[b][a]);
        return { a, b, joined, gain: this.scoreOf(joined) - scores[a] - scores[b] + saved };
      }),
    );
    const { a, b, joined } = merges.reduce((best, merge) => (merge.gain > best.gain ? merge : best));
    return this.train([joined, ...sums.filter((_, state) => state !== a && state !== b)]);
  }

  /** The state of each row. */
  label({ sums }: Segmentation): Int32Array {
    const steps = this.decode(sums);
    const labels = new Int32Array(rowCountOf(this.series));
    for (const [step, { from, to }] of this.observations.blocks.entries()) labels.fill(steps[step], from, to);
    return labels;
  }

  /** A pass of Baum-Welch shares out the doubtful rows. The chain is kept, since a learned one drifts into flicker. */
  finish({ sums }: Segmentation): Hmm {
    const hmm = this.hmmOf(sums);
    return { ...hmm, coefficients: baumWelch(hmm, this.emissions, this.observations, 1).hmm.coefficients };
  }

  private hmmOf(sums: Segmentation['sums']): Hmm {
    const { statistics, fit } = this.emissions;
    return { statistics, coefficients: sums.map(fit), ...stickyChain(sums.length, this.switchCost) };
  }

  /** The Viterbi path, with flicker removed so that no state lives on spikes or on the rows between two phases. */
  private decode(sums: Segmentation['sums']): Int32Array {
    const hmm = this.hmmOf(sums);
    const { runs } = this.observations;
    return removeFlicker(viterbi(hmm, this.observations.logLikelihoods(hmm.coefficients), runs), runs);
  }

  private train(initial: Segmentation['sums']): Segmentation {
    const pass = (sums: Segmentation['sums']): Segmentation => this.segmentationOf(this.decode(sums), sums.length);
    let segmentation = pass(initial);
    for (let passes = 1; passes < MOST_PASSES; passes++) {
      const next = pass(segmentation.sums);
      const gain = next.score - segmentation.score;
      if (gain > 0) segmentation = next;
      if (gain < LEAST_GAIN_PER_STEP * this.observations.blocks.length) break;
    }
    return segmentation;
  }

  /** States with no steps are dropped. */
  private segmentationOf(labels: Int32Array, states: number): Segmentation {
    const allSums = this.observations.labelledSums(labels, states);
    const alive = allSums.flatMap((sums, state) => (sums[0] > 0 ? [state] : []));
    const sums = alive.map((state) => Array.from(allSums[state]));
    const switches = alive.map(() => alive.map(() => 0));
    let score = sums.reduce((total, own) => total + this.scoreOf(own), 0);
    for (const run of this.observations.runs) {
      for (const { from } of visitsOf(labels, [run]).slice(1)) {
        switches[alive.indexOf(labels[from - 1])][alive.indexOf(labels[from])]++;
        score -= this.switchCost;
      }
    }
    return { sums, switches, score };
  }

  private scoreOf(sums: readonly number[]): number {
    return dot(this.emissions.fit(sums), sums);
  }
}

function localSummaries(series: Series, reach: number): Series {
  const means = rollingMean(series, reach);
  const squares = rollingMean({ ...series, values: series.values.map((value) => value * value) }, reach);
  const deviations = squares.values.map((square, at) => Math.sqrt(Math.max(0, square - means.values[at] ** 2)));
  return sideBySide(means, { ...series, values: deviations });
}
