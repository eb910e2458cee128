import { extent, median } from '../../numerics/statistics';
import type { Dataset } from '../regressor';
import type { LeaveOneOut } from './likelihood';

/** A sample is wild when it lies this many deviations from what all the others predict. */
const WILD_DEVIATIONS = 4;
/**
 * Among few samples, one gross miss inflates every deviation and so hides itself.
 * It is wild too, if it is this many times the median miss.
 */
const WILD_MEDIANS = 5;

/**
 * Gives the wildest samples the noise that explains them, or undefined when none is wild.
 * The less wild wait for the next pass, since a wild sample makes its neighbours look wild too.
 */
export function distrustWildest(
  { noises, grossMiss = Number.POSITIVE_INFINITY }: Dataset,
  { residuals, variances }: LeaveOneOut,
): number[] | undefined {
  const misses = residuals.map(Math.abs);
  const grossLimit = Math.max(grossMiss, WILD_MEDIANS * median(misses));
  const distances = misses.map((miss, row) => {
    const distance = miss / Math.sqrt(variances[row]);
    return distance >= WILD_DEVIATIONS || (miss >= grossLimit && distance > 2) ? distance : 0;
  });
  const [, farthest] = extent(distances);
  if (farthest === 0) return undefined;
  return noises.map((noise, row) =>
    distances[row] < 0.8 * farthest ? noise : noise + misses[row] ** 2 - variances[row],
  );
}
