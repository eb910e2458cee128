import { sum } from '../../numerics/statistics';
import type { Hmm } from '../base/model';
import type { Span } from '../base/series';
import type { Emissions } from './hmm';
import type { HmmObservations, Trellis } from './observations';

export interface FittedHmm {
  readonly hmm: Hmm;
  /** This is the log-likelihood of the model that the last pass started from, not of `hmm`. */
  readonly logLikelihood: number;
}

/** Added to every expected count, so that nothing becomes impossible for not having been seen. */
const PSEUDO_COUNT = 0.01;
const LEAST_GAIN_PER_STEP = 1e-4;

function logShares(counts: Float64Array): number[] {
  const total = sum(counts) + PSEUDO_COUNT * counts.length;
  return Array.from(counts, (count) => Math.log((count + PSEUDO_COUNT) / total));
}

/** Expectation-maximisation over all runs at once, until it stops gaining or the passes run out. */
export function baumWelch(
  initial: Hmm,
  emissions: Emissions,
  observations: HmmObservations,
  mostPasses: number,
): FittedHmm {
  const states = initial.logStart.length;
  let fitted: FittedHmm = { hmm: initial, logLikelihood: Number.NEGATIVE_INFINITY };
  for (let pass = 0; pass < mostPasses; pass++) {
    const { logLikelihood, starts, moves } = expectationsOf(fitted.hmm, observations);
    const gain = logLikelihood - fitted.logLikelihood;
    const hmm = {
      statistics: emissions.statistics,
      coefficients: observations.weightedSums(states).map(emissions.fit),
      logStart: logShares(starts),
      logTransition: initial.logStart.map((_, from) => logShares(moves.subarray(from * states, (from + 1) * states))),
    };
    fitted = { hmm, logLikelihood };
    if (gain < LEAST_GAIN_PER_STEP * observations.blocks.length) break;
  }
  return fitted;
}

export interface Expectations {
  readonly logLikelihood: number;
  /** The probability of each state at each step, given its whole run. */
  readonly posteriors: Trellis;
  /** The expected number of runs that start in each state. */
  readonly starts: Float64Array;
  /** from × to: the expected number of moves. */
  readonly moves: Float64Array;
}

interface Pass {
  readonly states: number;
  readonly start: Float64Array;
  readonly transition: Float64Array;
  readonly trellis: Trellis;
  /** steps × states: the probability of each state, given the run so far. */
  readonly filtered: Float64Array;
  /** One over each step's likelihood, given the steps before it. */
  readonly scales: Float64Array;
}

/** Logarithms are slow, so scales are multiplied together until they near overflow. */
const LARGEST_PRODUCT = 1e200;

/** The forward-backward algorithm with scaling (Rabiner, 1989). */
export function expectationsOf(hmm: Hmm, observations: HmmObservations): Expectations {
  const states = hmm.logStart.length;
  const trellis = observations.likelihoods(hmm.coefficients);
  const longest = observations.runs.reduce((most, { from, to }) => Math.max(most, to - from), 0);
  const pass: Pass = {
    states,
    start: Float64Array.from(hmm.logStart, Math.exp),
    transition: Float64Array.from(hmm.logTransition.flat(), Math.exp),
    trellis,
    filtered: new Float64Array(longest * states),
    scales: new Float64Array(longest),
  };
  const starts = new Float64Array(states);
  const pairs = new Float64Array(states * states);
  let logLikelihood = trellis.logScale;
  for (const run of observations.runs) {
    logLikelihood += forward(pass, run);
    backward(pass, run, pairs);
    for (let state = 0; state < states; state++) starts[state] += trellis.values[run.from * trellis.stride + state];
  }
  return { logLikelihood, posteriors: trellis, starts, moves: pairs.map((pair, at) => pair * pass.transition[at]) };
}

function forward({ states, start, transition, trellis, filtered, scales }: Pass, run: Span): number {
  const { values, stride } = trellis;
  let logLikelihood = 0;
  let product = 1;
  for (let step = 0; step < run.to - run.from; step++) {
    const here = step * states;
    let total = 0;
    for (let to = 0; to < states; to++) {
      let prior = 0;
      if (step === 0) prior = start[to];
      else
        for (let from = 0; from < states; from++)
          prior += filtered[here - states + from] * transition[from * states + to];
      const joint = prior * values[(run.from + step) * stride + to];
      filtered[here + to] = joint;
      total += joint;
    }
    const scale = 1 / total;
    scales[step] = scale;
    for (let state = 0; state < states; state++) filtered[here + state] *= scale;
    product *= scale;
    if (product > LARGEST_PRODUCT) {
      logLikelihood -= Math.log(product);
      product = 1;
    }
  }
  return logLikelihood - Math.log(product);
}

/** Turns the trellis into posteriors, and adds to `pairs` the expected moves divided by their probabilities. */
function backward({ states, transition, trellis, filtered, scales }: Pass, run: Span, pairs: Float64Array): void {
  const { values, stride } = trellis;
  const future = new Float64Array(states).fill(1);
  const evidence = new Float64Array(states);
  for (let step = run.to - run.from - 1; step >= 0; step--) {
    const at = (run.from + step) * stride;
    for (let state = 0; state < states; state++) {
      evidence[state] = future[state] * values[at + state] * scales[step];
      values[at + state] = future[state] * filtered[step * states + state];
    }
    for (let from = 0; step > 0 && from < states; from++) {
      const before = filtered[(step - 1) * states + from];
      let total = 0;
      for (let to = 0; to < states; to++) {
        total += transition[from * states + to] * evidence[to];
        pairs[from * states + to] += before * evidence[to];
      }
      future[from] = total;
    }
  }
}
