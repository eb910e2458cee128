export interface Point {
  readonly x: number;
  readonly y: number;
}

/** 1 where lower is better, and -1 where higher is. */
export type Sign = 1 | -1;

/** The points that no other beats in both coordinates, from the best `x` on. Along time, that is the best so far. */
export function unbeaten<Item extends Point>(points: readonly Item[], xSign: Sign, ySign: Sign): Item[] {
  const front: Item[] = [];
  for (const point of points.toSorted((left, right) => xSign * (left.x - right.x) || ySign * (left.y - right.y))) {
    if (front.length === 0 || ySign * point.y < ySign * front[front.length - 1].y) front.push(point);
  }
  return front;
}
