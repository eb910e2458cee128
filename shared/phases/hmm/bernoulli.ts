import type { Emissions } from './hmm';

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
