import type { NumberTable } from '../base/series';

/** A Markov chain, as logarithms of probabilities. */
export interface Chain {
  readonly logStart: readonly number[];
  /** from × to */
  readonly logTransition: NumberTable;
}

/**
 * A hidden Markov model whose emissions are an exponential family: a row's log-likelihood in a state is the dot product
 * of the state's coefficients with the row's statistics. That makes both steps of training matrix products.
 */
export interface Hmm extends Chain {
  readonly statistics: StatisticsKind;
  /** states × statistics */
  readonly coefficients: NumberTable;
}

/** `linear` is 1 and the row's values; `quadratic` is the lower triangle of that vector's outer product, by rows. */
export type StatisticsKind = 'linear' | 'quadratic';

/** A family of distributions for the rows of a state, such as the Gaussians. */
export interface Emissions {
  readonly statistics: StatisticsKind;
  /** A state's coefficients, from the sum of its rows' statistics. The first sum is the number of rows. */
  fit(sums: ArrayLike<number>): number[];
}

export function statisticCount(kind: StatisticsKind, width: number): number {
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
