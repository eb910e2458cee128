import type { Random } from './random';
import { sum } from './statistics';

/** An index, with a chance in proportion to its weight. */
export function drawByWeight(weights: Float64Array | readonly number[], random: Random): number {
  let remaining = random.uniform() * sum(weights);
  let index = 0;
  while (index < weights.length - 1 && remaining >= weights[index]) remaining -= weights[index++];
  return index;
}
