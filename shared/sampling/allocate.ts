import { extent, sum } from '../numerics/statistics';
import { indexOfLargest } from '../numerics/vectors';
import type { SamplerSettings } from '../study/study';

export interface RegionFacts {
  /** The held-out error of its samples. */
  readonly error: number;
  /** How many valid configurations it has. */
  readonly size: number;
  /** The mean over its configurations. */
  readonly cost: number;
  /** The chance that a deployment in it ends `ok`. */
  readonly chance: number;
  /** How many more configurations can be taken from it. */
  readonly room: number;
}

/** Equation 2 can go negative. This keeps every region in the running, if only just. */
const MIN_SCORE = 1e-3;

/**
 * Lines 12 to 17 of Algorithm 3: each region's share of the batch, by Equation 2.
 * The paper rounds each share up, which overspends; these go by largest remainder, and never pass a region's room.
 */
export function allocate(
  regions: readonly RegionFacts[],
  weights: SamplerSettings['weights'],
  batch: number,
): number[] {
  const relative = (fact: 'error' | 'size' | 'cost'): number[] => {
    const largest = extent(regions.map((region) => region[fact]))[1];
    return regions.map((region) => (largest > 0 ? region[fact] / largest : 0));
  };
  const [errors, sizes, costs] = [relative('error'), relative('size'), relative('cost')];
  const scores = regions.map(({ chance }, index) => {
    const score = weights.error * errors[index] + weights.size * sizes[index] - weights.cost * costs[index];
    return Math.max(score, MIN_SCORE) * Math.max(chance, MIN_SCORE) ** 2;
  });
  return apportion(
    scores,
    regions.map(({ room }) => room),
    batch,
  );
}

function apportion(scores: readonly number[], rooms: readonly number[], total: number): number[] {
  const shares = scores.map(() => 0);
  for (let left = Math.min(total, sum(rooms)); left > 0; ) {
    const open = scores.map((score, index) => (shares[index] < rooms[index] ? score : 0));
    const openTotal = sum(open);
    const owed = open.map((score) => (score > 0 ? (left * score) / openTotal : Number.NEGATIVE_INFINITY));
    // Once a region is full, what it was still owed is shared out again.
    for (let isFull = false; left > 0 && !isFull; left--) {
      const next = indexOfLargest(owed);
      owed[next]--;
      isFull = ++shares[next] === rooms[next];
    }
  }
  return shares;
}
