import type { ModelledSpace } from '../advice/modelled-space';
import { Moves } from '../advice/moves';
import { toScale } from '../models/data/target';
import { Random } from '../numerics/random';
import type { Point } from '../space/box';
import type { Scale } from '../space/encoding';

const POINTS = 1000;

/** One metric's smoothed values at points spread evenly over the part of the space that runs. */
export class MetricSurface {
  /** In random order. */
  readonly points: readonly Point[];
  readonly values: readonly number[];
  readonly moves: Moves;

  constructor(
    readonly modelled: ModelledSpace,
    readonly metric: string,
    readonly scale: Scale,
  ) {
    const { space } = modelled;
    const random = new Random(0, 'surface');
    const drawn = space.draw(random, POINTS);
    const runs = modelled.runs(drawn.map((point) => space.configurationAt(point)));
    this.points = runs.includes(true) ? drawn.filter((_, index) => runs[index]) : drawn;
    this.values = this.valuesAt(this.points);
    this.moves = new Moves(space, space.whole, random);
  }

  /** On the surface's scale. */
  valuesAt(points: readonly Point[]): number[] {
    const { space, predictor } = this.modelled;
    const configurations = points.map((point) => space.configurationAt(point));
    return predictor.smoothed(this.metric, configurations).map((value) => toScale(this.scale, value));
  }
}
