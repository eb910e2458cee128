import type { Hmm } from '../base/model';

/** A Markov chain, as logarithms of probabilities. */
export type Chain = Pick<Hmm, 'logStart' | 'logTransition'>;

/** A family of distributions for the rows of a state, such as the Gaussians. */
export interface Emissions {
  readonly statistics: Hmm['statistics'];
  /** A state's coefficients, from the sum of its rows' statistics. The first sum is the number of rows. */
  fit(sums: ArrayLike<number>): number[];
}

export function statisticCount(kind: Hmm['statistics'], width: number): number {
  return kind === 'linear' ? width + 1 : ((width + 1) * (width + 2)) / 2;
}

/** Any state may come first, and every switch costs the same number of nats more than staying. */
export function stickyChain(states: number, switchCost: number): Chain {
  const stay = -Math.log1p((states - 1) * Math.exp(-switchCost));
  const logStart = new Array<number>(states).fill(-Math.log(states));
  return {
    logStart,
    logTransition: logStart.map((_, from) => logStart.map((_, to) => (from === to ? stay : stay - switchCost))),
  };
}

/** The same model with only these states. */
export function withStates(hmm: Hmm, states: readonly number[]): Hmm {
  return {
    statistics: hmm.statistics,
    coefficients: states.map((state) => hmm.coefficients[state]),
    logStart: states.map((state) => hmm.logStart[state]),
    logTransition: states.map((from) => states.map((to) => hmm.logTransition[from][to])),
  };
}
