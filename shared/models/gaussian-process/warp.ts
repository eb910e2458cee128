import type { Column } from '../../space/encoding';

/**
 * A column's learned coordinate. Each gap between a number's knots is stretched by its own factor, which lets a smooth
 * function follow a cliff or a plateau. Each value of a category lies at its own distance from all the others.
 */
export class Warp {
  /** Of the gaps, or the categories' distances. */
  private readonly lengths: number[];
  /** Where each knot has moved to. */
  private readonly offsets: number[] = [0];
  private readonly knots?: readonly number[];

  constructor(column: Column, logStretchAt: (index: number) => number) {
    if (column.kind !== 'number') {
      this.lengths = Array.from({ length: column.count }, (_, index) => Math.SQRT1_2 * Math.exp(logStretchAt(index)));
      return;
    }
    const { knots } = column;
    this.knots = knots;
    this.lengths = knots.slice(1).map((knot, gap) => (knot - knots[gap]) * Math.exp(logStretchAt(gap)));
    for (const [gap, length] of this.lengths.entries()) this.offsets.push(this.offsets[gap] + length);
  }

  /** The coordinate of a number's highest value. */
  span(): number {
    return this.offsets[this.offsets.length - 1];
  }

  at(value: number): number {
    const { knots } = this;
    if (!knots) return this.lengths[value];
    const gap = gapOf(knots, value);
    return this.offsets[gap] + (this.lengths[gap] * (value - knots[gap])) / (knots[gap + 1] - knots[gap]);
  }

  /** The chain rule: from slopes by the coordinates at `values` to slopes by the logarithms of the stretches. */
  pullBack(values: ArrayLike<number>, slopes: ArrayLike<number>): number[] {
    const { knots, lengths } = this;
    const within = lengths.map(() => 0);
    const whole = lengths.map(() => 0);
    for (let point = 0; point < values.length; point++) {
      const gap = knots ? gapOf(knots, values[point]) : values[point];
      within[gap] += slopes[point] * (knots ? (values[point] - knots[gap]) / (knots[gap + 1] - knots[gap]) : 1);
      if (knots) whole[gap] += slopes[point];
    }
    for (let gap = lengths.length - 1, beyond = 0; gap >= 0; beyond += whole[gap--]) within[gap] += beyond;
    return within.map((slope, gap) => slope * lengths[gap]);
  }
}

function gapOf(knots: readonly number[], value: number): number {
  let gap = 0;
  while (gap < knots.length - 2 && value > knots[gap + 1]) gap++;
  return gap;
}
