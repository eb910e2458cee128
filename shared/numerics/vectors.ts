export function dot(left: ArrayLike<number>, right: ArrayLike<number>): number {
  let total = 0;
  for (let index = 0; index < left.length; index++) total += left[index] * right[index];
  return total;
}

/** 0, 1, … up to but without `count`. */
export function indexesBelow(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

export function itemsAt<Item>(items: ArrayLike<Item>, indexes: readonly number[]): Item[] {
  return indexes.map((index) => items[index]);
}

/** The index of the largest value, the first of equals; -1 when none is above minus infinity. */
export function indexOfLargest(values: ArrayLike<number>): number {
  let best = -1;
  let largest = Number.NEGATIVE_INFINITY;
  for (let index = 0; index < values.length; index++) {
    if (values[index] > largest) {
      best = index;
      largest = values[index];
    }
  }
  return best;
}

/** At most `count` of the items, in order and evenly spread, the first and the last among them. */
export function evenlyChosen<Item>(items: readonly Item[], count: number): Item[] {
  if (items.length <= count) return [...items];
  return Array.from({ length: count }, (_, at) => items[Math.round((at * (items.length - 1)) / (count - 1))]);
}

/** How many indexes below `count` pass a test that fails for good once it fails. By bisection: there may be millions. */
export function countWhile(count: number, holds: (index: number) => boolean): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = low + Math.floor((high - low) / 2);
    if (holds(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** As `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item, at: number) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const [at, item] of items.entries()) {
    const key = keyOf(item, at);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
