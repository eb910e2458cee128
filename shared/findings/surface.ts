import type { ModelledSpace } from '../advice/modelled-space';
import { Moves } from '../advice/search';
import { toScale } from '../models/data/target';
import { Random } from '../numerics/random';
import { sum } from '../numerics/statistics';
import { drawActiveLevel, type Point } from '../space/box';
import { INACTIVE, levelCount } from '../space/dimension';
import type { Scale } from '../space/encoding';

const POINTS = 1000;
/** How many pairs of points, which differ in one dimension, its effect is estimated from. */
const PAIRS = 600;
/** This many in all bound the time that a wide space takes. */
const MOST_PAIRS = 12_000;
const LEAST_VALID_PAIRS = 30;

/** One metric's smoothed values at points spread evenly over the part of the space that runs. */
export class MetricSurface {
  /** In random order. */
  readonly points: readonly Point[];
  readonly values: readonly number[];
  readonly moves: Moves;
  /** For each dimension, the variance that it causes by the model, interactions included. */
  readonly effects: readonly number[];

  constructor(
    readonly modelled: ModelledSpace,
    readonly metric: string,
    readonly scale: Scale,
  ) {
    const { space } = modelled;
    const random = new Random(0, 'surface');
    const drawn = space.draw(random, POINTS);
    const runs = this.mayRun(drawn);
    this.points = runs.includes(true) ? drawn.filter((_, index) => runs[index]) : drawn;
    this.values = this.valuesAt(this.points);
    this.moves = new Moves(space, space.whole, random);
    this.effects = space.dimensions.map((_, axis) => this.totalEffect(axis));
  }

  /** On the surface's scale. */
  valuesAt(points: readonly Point[]): number[] {
    const { space, predictor } = this.modelled;
    const configurations = points.map((point) => space.configurationAt(point));
    return predictor.smoothed(this.metric, configurations).map((value) => toScale(this.scale, value));
  }

  /** For each point, whether it is likelier to run than not. */
  mayRun(points: readonly Point[]): boolean[] {
    const { space, predictor } = this.modelled;
    return predictor.feasibility(points.map((point) => space.configurationAt(point))).map((chance) => chance > 0.5);
  }

  /** Jansen's (1999) estimator: half the mean squared change when this dimension alone is drawn again. */
  private totalEffect(axis: number): number {
    const { points, values, moves } = this;
    const { space } = this.modelled;
    const levels = levelCount(space.dimensions[axis]);
    if (levels < 2) return 0;
    const random = new Random(0, 'importance', axis);
    const count = Math.min(PAIRS, Math.ceil(MOST_PAIRS / space.dimensions.length));
    const rows = Array.from({ length: count }, (_, pair) => pair % points.length);
    const active = rows.filter((row) => points[row][axis] !== INACTIVE);
    const pairs = active.map((row) => {
      const level = drawActiveLevel({ ...space.whole[axis], excluded: [points[row][axis]] }, random);
      return { row, moved: moves.place(points[row], axis, level) };
    });
    // Where dimensions only ever move together, as in a sparse table, the model's guess between them is all there is.
    const valid = pairs.filter(({ moved }) => space.isValid(moved));
    const used =
      new Set(valid.map(({ row }) => row)).size >= Math.min(LEAST_VALID_PAIRS, points.length / 2) ? valid : pairs;
    const changes = this.valuesAt(used.map(({ moved }) => moved)).map(
      (value, at) => (value - values[used[at].row]) ** 2,
    );
    const chanceOfChange = (active.length / count) * (1 - 1 / levels);
    return (chanceOfChange * sum(changes)) / (2 * Math.max(1, used.length));
  }
}
