import type { EncodedColumn } from '../../space/encoding';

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

  constructor(readonly columns: readonly EncodedColumn[]) {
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
