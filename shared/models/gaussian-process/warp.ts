import type { EncodedColumn } from '../../space/encoding';
import type { ColumnSlots } from './hyperparameters';

const MIN_WIDTH_RATIO = 1e-3;

/**
 * A column's learned coordinate. Each gap between a number's knots is stretched by its own factor, which lets a smooth
 * function follow a cliff or a plateau, and one bend moves them all from a logarithmic scale toward a linear one.
 * Each value of a category lies at its own distance from all the others.
 */
export class Warp {
  /** Of the gaps, or the categories' distances. */
  private readonly lengths: number[];
  /** Where each knot has moved to. */
  private readonly offsets: number[] = [0];
  /** For each gap, the logarithm of the stretch that would make the scale linear. */
  private readonly bends: number[] = [];
  private readonly knots?: readonly number[];

  constructor(
    column: EncodedColumn,
    private readonly slots: ColumnSlots,
    values: ArrayLike<number>,
  ) {
    const stretchAt = (index: number): number => Math.exp(values[slots.stretches + index]);
    if (column.kind !== 'number') {
      this.lengths = Array.from({ length: column.count }, (_, index) => Math.SQRT1_2 * stretchAt(index));
      return;
    }
    const [widths, linearWidths] = [column.knots, column.linearKnots].map((knots) =>
      knots.slice(1).map((knot, gap) => knot - knots[gap]),
    );
    this.knots = column.knots;
    this.bends = widths.map((width, gap) => Math.log(Math.max(linearWidths[gap] / width, MIN_WIDTH_RATIO)));
    this.lengths = widths.map((width, gap) => width * stretchAt(gap) * Math.exp(values[slots.bend] * this.bends[gap]));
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

  /** The chain rule: takes from `gradient` what the `slopes` by the coordinates at `values` make of the warp's own. */
  subtractGradient(gradient: Float64Array, values: ArrayLike<number>, slopes: ArrayLike<number>): void {
    const { knots, lengths } = this;
    const within = lengths.map(() => 0);
    const whole = lengths.map(() => 0);
    for (let point = 0; point < values.length; point++) {
      const gap = knots ? gapOf(knots, values[point]) : values[point];
      within[gap] += slopes[point] * (knots ? (values[point] - knots[gap]) / (knots[gap + 1] - knots[gap]) : 1);
      if (knots) whole[gap] += slopes[point];
    }
    for (let gap = lengths.length - 1, beyond = 0; gap >= 0; beyond += whole[gap--]) within[gap] += beyond;
    for (const [gap, slope] of within.entries()) {
      gradient[this.slots.stretches + gap] -= slope * lengths[gap];
      gradient[this.slots.bend] -= slope * lengths[gap] * (this.bends[gap] ?? 0);
    }
  }
}

function gapOf(knots: readonly number[], value: number): number {
  let gap = 0;
  while (gap < knots.length - 2 && value > knots[gap + 1]) gap++;
  return gap;
}
