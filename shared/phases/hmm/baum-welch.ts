import { sum } from '../../numerics/statistics';
import type { Emissions, Hmm } from './hmm';
import type { Observations } from './observations';
import { expectationsOf } from './posteriors';

export interface Fitted {
  readonly hmm: Hmm;
  /** Of the model that the last pass started from. */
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
export function baumWelch(initial: Hmm, emissions: Emissions, observations: Observations, mostPasses: number): Fitted {
  const states = initial.logStart.length;
  let fitted: Fitted = { hmm: initial, logLikelihood: Number.NEGATIVE_INFINITY };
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
