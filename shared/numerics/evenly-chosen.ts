/** At most `count` of the items, in order and evenly spread, the first and the last among them. */
export function evenlyChosen<Item>(items: readonly Item[], count: number): Item[] {
  if (items.length <= count) return [...items];
  return Array.from({ length: count }, (_, at) => items[Math.round((at * (items.length - 1)) / (count - 1))]);
}
