import type { Emissions } from './hmm';

export interface GaussianSettings {
  /** Added to every variance, so that a flat column cannot make a state infinitely likely. */
  readonly varianceFloor: number;
  /**
   * This is added too, divided by the square of a state's rows, since a handful of rows always seems to lie in a
   * plane.
   */
  readonly scarcityVariance?: number;
  /** Every column once. The density is a product of each one's density given those before it in this order. */
  readonly order: readonly number[];
  /** By column: the power to which its factor is raised. With all ones, this is the plain Gaussian density. */
  readonly weights: readonly number[];
}

const LOG_ROOT_TWO_PI = Math.log(2 * Math.PI) / 2;
const LEAST_COUNT = 1e-9;

/** Gaussians with full covariance. */
export function gaussianEmissions(settings: GaussianSettings): Emissions {
  const { varianceFloor, scarcityVariance = 0, order, weights } = settings;
  const size = order.length + 1;
  const terms = [0, ...order.map((column) => column + 1)];
  const places = Int32Array.from({ length: size * size }, (_, at) =>
    placeOf(terms[Math.floor(at / size)], terms[at % size]),
  );
  const moments = new Float64Array(size * size);
  const residuals = new Float64Array(size * size);
  return {
    statistics: 'quadratic',
    fit(sums) {
      const count = Math.max(sums[0], LEAST_COUNT);
      for (let at = 0; at < moments.length; at++) moments[at] = sums[places[at]] / count;
      moments[0] = 1;
      const added = varianceFloor + scarcityVariance / Math.max(1, count) ** 2;
      for (let term = 1; term < size; term++) moments[term * size + term] += added;
      orthonormalise(moments, residuals, size, varianceFloor);
      const coefficients = new Array<number>(sums.length).fill(0);
      for (let term = 1; term < size; term++) {
        const [row, weight] = [term * size, weights[order[term - 1]]];
        coefficients[0] += weight * (Math.log(residuals[row + term]) - LOG_ROOT_TWO_PI);
        for (let i = 0; i <= term; i++) {
          for (let j = 0; j <= term; j++) {
            coefficients[places[i * size + j]] -= (weight / 2) * residuals[row + i] * residuals[row + j];
          }
        }
      }
      return coefficients;
    },
  };
}

function placeOf(i: number, j: number): number {
  return i < j ? placeOf(j, i) : (i * (i + 1)) / 2 + j;
}

/**
 * Gram-Schmidt under the inner product `moments`, which yields the inverse of its Cholesky factor. Row i of `residuals`
 * then gives term i's standardised residual, given the terms before it, as a combination of terms 0 to i.
 */
function orthonormalise(moments: Float64Array, residuals: Float64Array, size: number, leastVariance: number): void {
  residuals.fill(0);
  residuals[0] = 1;
  for (let term = 1; term < size; term++) {
    const row = term * size;
    let variance = moments[row + term];
    residuals[row + term] = 1;
    for (let earlier = 0; earlier < term; earlier++) {
      let overlap = 0;
      for (let i = 0; i <= earlier; i++) overlap += moments[row + i] * residuals[earlier * size + i];
      for (let i = 0; i <= earlier; i++) residuals[row + i] -= overlap * residuals[earlier * size + i];
      variance -= overlap * overlap;
    }
    const deviation = Math.sqrt(Math.max(variance, leastVariance));
    for (let i = 0; i <= term; i++) residuals[row + i] /= deviation;
  }
}

/** Independent bits. Half a count on each side (Jeffreys' prior) keeps an unseen bit from being impossible. */
export const bernoulliEmissions: Emissions = {
  statistics: 'linear',
  fit(sums) {
    const coefficients = [0];
    for (let bit = 1; bit < sums.length; bit++) {
      const probability = (Math.min(sums[bit], sums[0]) + 0.5) / (sums[0] + 1);
      coefficients[0] += Math.log1p(-probability);
      coefficients.push(Math.log(probability) - Math.log1p(-probability));
    }
    return coefficients;
  },
};
