import type { EncodedColumn, PriorCell } from '../../space/encoding';

/** A normal distribution whose two sides may differ in width. */
interface Prior {
  readonly centre: number;
  readonly below: number;
  readonly above: number;
}

/**
 * On logarithms, the share's logit and the bend itself, for a standardised target and columns from 0 to 1.
 * Each is about three times wider on the side where a dimension stops mattering, which is what lets one be ignored.
 * They are tuned by `npm run bench:accuracy`.
 */
const PRIORS = {
  variance: { centre: 0, below: 1.5, above: 1.5 },
  noise: { centre: -4, below: 1.5, above: 1.5 },
  noiseSlope: { centre: 0, below: 1, above: 1 },
  smoothLength: { centre: 0.3, below: 1.5, above: 4.5 },
  share: { centre: -1, below: 4, above: 1.2 },
  roughLength: { centre: 0.4, below: 1, above: 3 },
  bend: { centre: 0.1, below: 0.3, above: 0.5 },
  longRangeBend: { centre: 0.6, below: 0.4, above: 0.4 },
  gapStretch: { centre: 0, below: 0.7, above: 0.7 },
  categoryStretch: { centre: 0, below: 1, above: 1 },
  /** The variance of the weight of an earlier study's estimate. Tuned by `npm run bench:tuning -- DIR --only prior`. */
  trust: { centre: -1, below: 3, above: 1.5 },
} satisfies Record<string, Prior>;

/** Where one column's hyperparameters lie. */
export interface ColumnSlots {
  readonly smoothLength: number;
  readonly roughLength: number;
  readonly share: number;
  /** From 0 for a number on its own scale, to 1 for a linear one. */
  readonly bend: number;
  /** The first of one for each gap between knots, or for each value of a category. */
  readonly stretches: number;
  /** The first of one for a number, or one for each value of a category. */
  readonly noiseSlopes: number;
}

/** Where each hyperparameter lies in one flat vector. Model files hold that vector, so the order is part of their format. */
export class HyperparameterLayout {
  private readonly priors: Prior[] = [];
  readonly smoothVariance = this.reserve(PRIORS.variance);
  readonly roughVariance = this.reserve(PRIORS.variance);
  readonly noise = this.reserve(PRIORS.noise);
  readonly slots: readonly ColumnSlots[];
  /** The first of one for each of `priorCells`. */
  readonly trusts: number;

  constructor(
    readonly columns: readonly EncodedColumn[],
    readonly priorCells: readonly PriorCell[] = [],
  ) {
    this.slots = columns.map((column) => ({
      smoothLength: this.reserve(PRIORS.smoothLength),
      roughLength: this.reserve(PRIORS.roughLength),
      share: this.reserve(PRIORS.share),
      bend: this.reserve(column.kind === 'number' && column.isLongRange ? PRIORS.longRangeBend : PRIORS.bend),
      stretches:
        column.kind === 'number'
          ? this.reserve(PRIORS.gapStretch, column.knots.length - 1)
          : this.reserve(PRIORS.categoryStretch, column.count),
      noiseSlopes: this.reserve(PRIORS.noiseSlope, column.kind === 'number' ? 1 : column.count),
    }));
    this.trusts = this.reserve(PRIORS.trust, priorCells.length);
  }

  size(): number {
    return this.priors.length;
  }

  mostLikely(): number[] {
    return this.priors.map(({ centre }) => centre);
  }

  /** Minus the logarithm of the prior, less a constant. Adds its gradient. */
  penalty(values: Float64Array, gradient: Float64Array): number {
    let penalty = 0;
    for (const [slot, { centre, below, above }] of this.priors.entries()) {
      const offset = values[slot] - centre;
      const slope = offset / (offset < 0 ? below : above) ** 2;
      gradient[slot] += slope;
      penalty += (slope * offset) / 2;
    }
    return penalty;
  }

  private reserve(prior: Prior, count = 1): number {
    const first = this.priors.length;
    for (let slot = 0; slot < count; slot++) this.priors.push(prior);
    return first;
  }
}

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
