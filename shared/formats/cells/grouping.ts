import { groupBy, indexesBelow } from '../../numerics/vectors';

/** How often each value occurs, in order of first appearance. */
export function countEach<T>(values: Iterable<T>): Map<T, number> {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** The first of the values that occur most often. */
export function commonest<T>(values: Iterable<T>): T | undefined {
  let best: [T, number] | undefined;
  for (const entry of countEach(values)) if (!best || entry[1] > best[1]) best = entry;
  return best?.[0];
}

/** The positions that hold each key, in order of first appearance. */
export function positionsByKey<T>(keys: readonly T[]): Map<T, number[]> {
  return groupBy(indexesBelow(keys.length), (position) => keys[position]);
}
