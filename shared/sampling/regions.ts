import type { Partition } from '../models/partition';
import { divide, type Split } from '../models/tree';
import { indexesBelow } from '../numerics/vectors';
import type { Box, Interval } from '../space/box';
import { wholeBox } from '../space/box';
import { INACTIVE, levelCount } from '../space/dimension';
import type { Encoding, Row } from '../space/encoding';

export interface Region {
  readonly box: Box;
  /** The indexes of the rows that lie in it. */
  readonly members: readonly number[];
}

/** The leaves of the tree, always in the same order. */
export function regionsOf(partition: Partition, encoding: Encoding, rows: readonly Row[]): Region[] {
  const descend = (node: Partition, box: Box, members: readonly number[]): Region[] => {
    if ('leaf' in node) return [{ box, members }];
    const { axis } = encoding.columns[node.split.column];
    const intervals = splitInterval(box[axis], node.split, encoding);
    const sides = divide(node.split, rows, members);
    return [node.yes, node.no].flatMap((child, side) => descend(child, box.with(axis, intervals[side]), sides[side]));
  };
  return descend(partition, wholeBox(encoding.dimensions), indexesBelow(rows.length));
}

/** The levels that pass the split, and those that do not. */
function splitInterval(interval: Interval, split: Split, encoding: Encoding): Interval[] {
  const { kind, axis } = encoding.columns[split.column];
  const count = levelCount(encoding.dimensions[axis]);
  const within = (low: number, high: number): Interval => ({
    ...interval,
    low: Math.max(interval.low, low),
    high: Math.min(interval.high, high),
  });
  if ('atMost' in split) {
    const last = lastLevelWhere(count, (level) => encoding.encodeLevel(split.column, level) <= split.atMost);
    return [within(INACTIVE, last), within(last + 1, count)];
  }
  if (kind === 'presence') {
    const sides = [within(INACTIVE, INACTIVE), within(0, count)];
    return split.equals === 0 ? sides : sides.reverse();
  }
  const isInactive = split.equals === encoding.encodeLevel(split.column, INACTIVE) && split.equals >= count;
  const level = isInactive ? INACTIVE : split.equals;
  return [within(level, level), { ...interval, excluded: [...(interval.excluded ?? []), level] }];
}

/** By bisection, since a dimension may have millions of levels. */
function lastLevelWhere(count: number, holds: (level: number) => boolean): number {
  let [last, beyond] = [INACTIVE, count];
  while (beyond - last > 1) {
    const middle = Math.floor((last + beyond) / 2);
    if (holds(middle)) last = middle;
    else beyond = middle;
  }
  return last;
}
