import type { ModelledSpace } from '../advice/modelled-space';
import { Moves } from '../advice/search';
import { toScale } from '../models/data/target';
import { Random } from '../numerics/random';
import { sum } from '../numerics/statistics';
import { drawActiveLevel, type Point } from '../space/box';
import { INACTIVE, levelCount } from '../space/dimension';
import type { Scale } from '../space/encoding';
import type { Importance } from '../study/findings';
import { type Residuals, robustSize } from './held-out';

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

/** How many pairs of points, which differ in one dimension, its effect is estimated from. */
const PAIRS = 600;
const LEAST_VALID_PAIRS = 30;
/** An effect must be this many standard errors, as one fitted to noise seldom is. */
const LEAST_STANDARD_ERRORS = 3;
/** A smaller share of all the effects is reported as none. */
const LEAST_SHARE = 0.002;

/**
 * Each dimension's share of the total effects, interactions included.
 * An effect that noise could explain gets 0, and so does one that moves the metric by less than `leastDeviation`.
 */
export function importanceOf(surface: MetricSurface, { residuals }: Residuals, leastDeviation: number): Importance[] {
  const { dimensions } = surface.modelled.space;
  const effects = dimensions.map((_, axis) => totalEffect(surface, axis));
  const fromNoise = (LEAST_STANDARD_ERRORS * robustSize(residuals)) ** 2 / residuals.length;
  // The model as a whole is known to predict, so its largest effect is real.
  const least = Math.min(Math.max(fromNoise, LEAST_SHARE * sum(effects)), Math.max(...effects));
  const real = effects.map((effect) => (effect >= Math.max(least, leastDeviation ** 2) ? effect : 0));
  return dimensions
    .map(({ name }, axis) => ({ dimension: name, share: real[axis] / (sum(real) || 1) }))
    .sort((left, right) => right.share - left.share);
}

/** Jansen's (1999) estimator: half the mean squared change when this dimension alone is drawn again. */
function totalEffect(surface: MetricSurface, axis: number): number {
  const { points, values, moves, modelled } = surface;
  const { space } = modelled;
  const levels = levelCount(space.dimensions[axis]);
  if (levels < 2) return 0;
  const random = new Random(0, 'importance', axis);
  const rows = Array.from({ length: PAIRS }, (_, pair) => pair % points.length);
  const active = rows.filter((row) => points[row][axis] !== INACTIVE);
  const pairs = active.map((row) => {
    const level = drawActiveLevel({ low: 0, high: levels - 1, excluded: [points[row][axis]] }, random);
    return { row, moved: moves.place(points[row], axis, level) };
  });
  // Where dimensions only ever move together, as in a sparse table, the model's guess between them is all there is.
  const valid = pairs.filter(({ moved }) => space.isValid(moved));
  const used = valid.length >= LEAST_VALID_PAIRS ? valid : pairs;
  const changes = surface
    .valuesAt(used.map(({ moved }) => moved))
    .map((value, at) => (value - values[used[at].row]) ** 2);
  const chanceOfChange = (active.length / PAIRS) * (1 - 1 / levels);
  return (chanceOfChange * sum(changes)) / (2 * Math.max(1, used.length));
}
