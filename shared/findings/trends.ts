import { fromScale } from '../models/data/target';
import { extent, mean, variance } from '../numerics/statistics';
import { evenlyChosen, indexesBelow, indexOfLargest } from '../numerics/vectors';
import type { Point } from '../space/box';
import { type Dimension, INACTIVE, isNumeric, valueAt, valueIn } from '../space/dimension';
import type { Trend } from '../study/findings';
import { type CrossCheck, supportFor, type Witness } from './cross-check';
import type { MetricSurface } from './surface';

/** A profile is averaged over this many points of a region, at up to so many of its numbers or categories. */
const PROFILE_POINTS = 100;
const PROFILE_NUMBERS = 7;
const PROFILE_CATEGORIES = 30;
const BACKFITTING_PASSES = 20;
/** A number's effect is a rise or a fall if this share of it lies between its ends. */
const MONOTONE_SHARE = 0.8;
/**
 * In standard errors: how well the region's samples must follow a trend, and how far a value must stand from the next
 * to be called the lowest or the highest. `npm run bench:verdicts` checks them.
 */
const LEAST_SUPPORT = 2;
const LEAST_LEAD = 2;
export const LEAST_WITNESSES = 5;

/** A region of the space, with what is known there. */
export interface RegionEvidence {
  readonly surface: MetricSurface;
  readonly check: CrossCheck;
  /** The surface's values, but as measured where a configuration was. */
  readonly valuesAt: (points: readonly Point[]) => number[];
  readonly points: readonly Point[];
  readonly values: readonly number[];
  readonly witnesses: readonly Witness[];
  /** A smaller change is not worth telling. */
  readonly leastChange: number;
}

/** A metric's mean at some of a dimension's levels. */
interface Profile {
  readonly levels: readonly number[];
  readonly means: readonly number[];
  /** The levels are all that the region has, so that the lowest of them is the lowest. */
  readonly isComplete: boolean;
  /** Present where the dimension cannot always move alone: a second view, which must agree in direction. */
  readonly otherMeans?: readonly number[];
}

/** What a dimension does in a region. Undefined unless the region's own samples bear it out. */
export function trendOf(region: RegionEvidence, axis: number): Trend | 'flat' | undefined {
  const dimension = region.surface.modelled.space.dimensions[axis];
  const witnesses = region.witnesses.filter(
    ({ configuration }) => valueIn(configuration, dimension.name) !== undefined,
  );
  const profile = witnesses.length >= LEAST_WITNESSES ? profileOf(region, axis) : undefined;
  if (!profile) return undefined;
  const { levels, means, otherMeans = means } = profile;
  const places = witnesses.map((witness) => placeOf(witness, dimension, levels));
  const counts = levels.map((_, at) => places.filter((place) => place === at).length);
  const error = Math.sqrt(mean(witnesses.map(({ measured, predicted }) => (measured - predicted) ** 2)));

  const [lowest, highest] = extent(means);
  if (highest - lowest <= region.leastChange) {
    const doubt = (error * (levels.length - 1)) / Math.sqrt(variance(places) * places.length);
    return highest - lowest + LEAST_LEAD * doubt <= region.leastChange ? 'flat' : undefined;
  }
  const without = region.check.predictWithout(axis, witnesses);
  const claimed = places.map((place) => means[place] ?? mean(means));
  const unexplained = witnesses.map(({ measured }, row) => measured - without[row]);
  if (supportFor(claimed, unexplained, without) < LEAST_SUPPORT) return undefined;

  const stands = (at: number, other: number): boolean =>
    Math.abs(means[at] - means[other]) > LEAST_LEAD * error * Math.sqrt(1 / counts[at] + 1 / counts[other]) &&
    (means[at] - means[other]) * (otherMeans[at] - otherMeans[other]) > 0;
  const { kind, from, to } = shapeOf(dimension, profile, stands);
  const change = means[to] - means[from];
  if (change * (otherMeans[to] - otherMeans[from]) <= 0) return undefined;
  if (kind === 'lower' && !stands(from, to)) return undefined;
  const { scale } = region.surface;
  return {
    dimension: dimension.name,
    kind,
    from: valueAt(dimension, levels[from]),
    to: valueAt(dimension, levels[to]),
    change: fromScale(scale, change) - fromScale(scale, 0),
  };
}

/** `from` and `to` index `means`, and `stands` tells whether two of them differ beyond doubt. */
function shapeOf(
  dimension: Dimension,
  { means, isComplete }: Profile,
  stands: (at: number, other: number) => boolean,
): { kind: Trend['kind']; from: number; to: number } {
  const last = means.length - 1;
  const [bottom, top] = extent(means).map((value) => means.indexOf(value));
  const rise = means[last] - means[0];
  if (isNumeric(dimension) && Math.abs(rise) >= MONOTONE_SHARE * (means[top] - means[bottom])) {
    return { kind: rise > 0 ? 'rises' : 'falls', from: 0, to: last };
  }
  const standsAlone = (at: number): boolean =>
    isComplete && (last === 1 || means.every((_, other) => other === at || stands(at, other)));
  if (standsAlone(bottom)) return { kind: 'lowest', from: top, to: bottom };
  return standsAlone(top) ? { kind: 'highest', from: bottom, to: top } : { kind: 'lower', from: top, to: bottom };
}

/** The index of the level that stands for a sample's value: the nearest number, or the same category. */
function placeOf({ configuration }: Witness, dimension: Dimension, levels: readonly number[]): number {
  const value = valueIn(configuration, dimension.name);
  const values = levels.map((level) => valueAt(dimension, level));
  if (!isNumeric(dimension)) return values.indexOf(value as string);
  return indexOfLargest(values.map((each) => -Math.abs(Number(each) - Number(value))));
}

/**
 * What happens on average as one dimension alone goes through the values that it has in the region, among
 * configurations that are in the space and run. Where it never moves alone, the region's own points are averaged.
 */
function profileOf({ surface, valuesAt, points, values }: RegionEvidence, axis: number): Profile | undefined {
  const { space } = surface.modelled;
  const active = indexesBelow(points.length).filter((at) => points[at][axis] !== INACTIVE);
  const present = [...new Set(active.map((at) => points[at][axis]))].sort((left, right) => left - right);
  if (present.length < 2) return undefined;
  const levels = evenlyChosen(present, isNumeric(space.dimensions[axis]) ? PROFILE_NUMBERS : PROFILE_CATEGORIES);
  const isComplete = levels.length === present.length;
  const moved = active
    .slice(0, PROFILE_POINTS)
    .flatMap((base) =>
      levels.map((level, place) => ({ base, place, point: surface.moves.place(points[base], axis, level) })),
    );
  const valued = (cells: typeof moved): Cell[] =>
    valuesAt(cells.map(({ point }) => point)).map((value, at) => ({ ...cells[at], value }));
  const valid = moved.filter(({ point }) => space.isValid(point));
  const runs = surface.mayRun(valid.map(({ point }) => point));
  const possible = valid.filter((_, at) => runs[at]);
  const alone = meansByPlace(valued(possible), levels.length);
  if (alone && possible.length === moved.length) return { levels, isComplete, means: alone };

  const nearest = (at: number): number => indexOfLargest(levels.map((level) => -Math.abs(level - points[at][axis])));
  const together = levels.map((_, place) => mean(active.filter((at) => nearest(at) === place).map((at) => values[at])));
  if (alone) return { levels, isComplete, means: alone, otherMeans: together };
  return { levels, isComplete, means: together, otherMeans: meansByPlace(valued(moved), levels.length) };
}

interface Cell {
  readonly base: number;
  readonly place: number;
  readonly value: number;
}

/**
 * Fits value = base + place by backfitting, since a place's plain mean would depend on which bases can reach it.
 * Undefined unless each place shares a base with another.
 */
function meansByPlace(cells: readonly Cell[], placeCount: number): number[] | undefined {
  const bases = [...new Set(cells.map(({ base }) => base))]
    .map((base) => cells.filter((cell) => cell.base === base))
    .filter(({ length }) => length > 1);
  let means = indexesBelow(placeCount).map(() => 0);
  for (let pass = 0; pass < BACKFITTING_PASSES; pass++) {
    const rests = means.map((): number[] => []);
    for (const base of bases) {
      const offset = mean(base.map(({ place, value }) => value - means[place]));
      for (const { place, value } of base) rests[place].push(value - offset);
    }
    if (rests.some(({ length }) => length === 0)) return undefined;
    means = rests.map(mean);
  }
  return means;
}
