import { median } from '../../numerics/statistics';
import { atMost } from '../data/observations';
import { Posterior, type Process } from '../gaussian-process/posterior';
import { MAX_TRAINING_ROWS, train } from '../gaussian-process/train';
import type { Regressor } from './regressor';

/**
 * The most L-BFGS steps for a fit that is kept. A fit that is only scored takes fewer, since there is one for each
 * fold.
 */
const FIT_STEPS = 50;
const TRIAL_STEPS = 14;

export const gaussianProcess: Regressor<Process> = {
  fit: (data, random, purpose) =>
    train(atMost(MAX_TRAINING_ROWS, data, random), { maxSteps: purpose === 'trial' ? TRIAL_STEPS : FIT_STEPS }).process,
  load(process, columns) {
    const posterior = new Posterior(process, columns);
    const noiseOfRepeats = median(process.noises.slice(0, process.valueCount));
    return {
      means: (rows) => posterior.means(rows),
      uncertainties(rows) {
        const noises = posterior.noises(rows);
        return posterior.variances(rows).map((variance, row) => ({ variance, noise: noises[row] + noiseOfRepeats }));
      },
    };
  },
};
