import { type Condition, cutsOf, describeConditions } from '../advice/conditions';
import { fromScale } from '../models/data/target';
import { LeastSquares } from '../numerics/least-squares';
import { extent, mean, median, quantile, variance } from '../numerics/statistics';
import { evenlyChosen, indexesBelow, itemsAt } from '../numerics/vectors';
import type { Point } from '../space/box';
import { type Dimension, describeConfiguration, INACTIVE, isNumeric, valueAt } from '../space/dimension';
import { Encoding, featuresOf } from '../space/encoding';
import type { Importance, Rule } from '../study/findings';
import { formatNumber, formatPercent } from '../text/quantities';
import type { MetricSurface } from './surface';

/** These two limits, and `MOST_REGIONS`, keep the rules short enough to read. */
const MOST_DIMENSIONS = 6;
const MOST_TRENDS = 3;
/** A dimension's trend is averaged over this many points of a region, at up to so many of its numbers or categories. */
const PROFILE_POINTS = 40;
const PROFILE_NUMBERS = 7;
const PROFILE_CATEGORIES = 30;
/** A change is told only if it is at least this fraction of the metric's range over the whole space. */
const LEAST_SHARE_OF_RANGE = 0.08;
/** A change of this many log units is always told, whatever the range. */
const NEVER_FLAT = 0.2;

const MOST_REGIONS = 5;
const LEAST_SHARE_OF_SPACE = 0.06;
/** A split must explain this much more of the metric's variance. */
const LEAST_SPLIT_GAIN = 0.015;

interface Region {
  readonly conditions: readonly Condition[];
  /** Indexes of the surface's points. */
  readonly members: readonly number[];
}

interface Trend {
  readonly dimension: string;
  readonly size: number;
  readonly text: string;
}

/** The regions of the space in which the metric behaves in one way, each in words. */
export function rulesOf(surface: MetricSurface, importance: readonly Importance[]): Rule[] {
  const { dimensions } = surface.modelled.space;
  const axes = importance
    .filter(({ share }) => share > 0)
    .slice(0, MOST_DIMENSIONS)
    .map(({ dimension }) => dimensions.findIndex(({ name }) => name === dimension));
  if (axes.length === 0) return [];
  const range = quantile(surface.values, 0.99) - quantile(surface.values, 0.01);
  const leastChange = Math.min(LEAST_SHARE_OF_RANGE * range, surface.scale === 'log' ? NEVER_FLAT : range);
  return regionsOf(surface, itemsAt(dimensions, axes)).map((region) => ruleOf(surface, region, axes, leastChange));
}

function ruleOf(surface: MetricSurface, region: Region, axes: readonly number[], leastChange: number): Rule {
  const values = itemsAt(surface.values, region.members);
  const points = itemsAt(surface.points, region.members);
  const [low, typical, high] = [0.05, 0.5, 0.95].map((share) => fromScale(surface.scale, quantile(values, share)));
  const profiles = axes.flatMap((axis) => trendOf(surface, points, axis) ?? []);
  const levelled = profiles
    .filter(
      ({ size, dimension }) => size <= leastChange && region.conditions.some((each) => each.dimension === dimension),
    )
    .map(({ dimension }) => `is flat in ${dimension}`);
  const trends = profiles
    .filter(({ size }) => size > leastChange)
    .sort((left, right) => right.size - left.size)
    .slice(0, MOST_TRENDS);
  const isFlat = trends.length === 0 && quantile(values, 0.95) - quantile(values, 0.05) <= 2 * leastChange;
  const span = `is ${formatNumber(low)} to ${formatNumber(high)}`;
  const behaviour = isFlat
    ? `is flat, about ${formatNumber(typical)}`
    : [span, ...levelled, ...trends.map(({ text }) => text)].join(', ');
  const conditions = describeConditions(region.conditions);
  return {
    conditions,
    share: region.members.length / surface.points.length,
    typical,
    text: `${conditions.join(' and ') || 'everywhere'}: ${surface.metric} ${behaviour}`,
  };
}

/** What happens on average as one dimension alone goes through the values that it has in the region. */
function trendOf(surface: MetricSurface, members: readonly Point[], axis: number): Trend | undefined {
  const dimension = surface.modelled.space.dimensions[axis];
  const { name } = dimension;
  const active = members.filter((point) => point[axis] !== INACTIVE);
  const present = [...new Set(active.map((point) => point[axis]))].sort((left, right) => left - right);
  if (present.length < 2) return undefined;
  const levels = evenlyChosen(present, isNumeric(dimension) ? PROFILE_NUMBERS : PROFILE_CATEGORIES);
  const bases = active.slice(0, PROFILE_POINTS);
  const profile = levels.map((level) =>
    mean(surface.valuesAt(bases.map((point) => surface.moves.place(point, axis, level)))),
  );
  const [lowest, highest] = extent(profile);
  const size = highest - lowest;
  const rise = profile[profile.length - 1] - profile[0];
  const amount = (change: number): string =>
    `${change > 0 ? '+' : ''}${surface.scale === 'log' ? formatPercent(Math.expm1(change)) : formatNumber(change)}`;
  if (isNumeric(dimension) && Math.abs(rise) >= 0.8 * size) {
    return { dimension: name, size, text: `${rise > 0 ? 'rises' : 'falls'} with ${name} (${amount(rise)})` };
  }
  const ends = median([profile[0], profile[profile.length - 1]]);
  const isPeak = isNumeric(dimension) && highest - ends > ends - lowest;
  const at = describeConfiguration({ [name]: valueAt(dimension, levels[profile.indexOf(isPeak ? highest : lowest)]) });
  const text = isPeak ? `is highest at ${at} (${amount(size)})` : `is lowest at ${at} (${amount(-size)})`;
  return { dimension: name, size, text };
}

/**
 * The leaves of a small linear model tree, grown on the model's surface. It splits by squared error and not by
 * Equation 1, whose R² scores a nearly flat side badly, although that is a region that a reader wants to know of.
 */
function regionsOf(surface: MetricSurface, dimensions: readonly Dimension[]): Region[] {
  const { points, values, modelled } = surface;
  const configurations = points.map((point) => modelled.space.configurationAt(point));
  const encoding = new Encoding(dimensions, configurations, 'log');
  const features = configurations.map((configuration) => featuresOf(encoding.columns, encoding.encode(configuration)));
  const rows = features.map((row, index) => [...row, values[index] - values[0]]);
  const leastMembers = Math.max(features[0].length + 1, LEAST_SHARE_OF_SPACE * points.length);

  const squaredErrorOf = ({ members }: Region): number => {
    const squares = new LeastSquares(features[0].length);
    for (const member of members) squares.add(rows[member]);
    return (1 - squares.rSquared()) * variance(itemsAt(values, members)) * members.length;
  };
  const narrowed = ({ conditions, members }: Region, condition: Condition): Region => ({
    conditions: [...conditions, condition],
    members: members.filter((member) => condition.holds(configurations[member])),
  });
  const splitsOf = (region: Region): { region: Region; sides: Region[]; gain: number }[] => {
    const error = squaredErrorOf(region);
    return dimensions
      .flatMap((dimension) => cutsOf(dimension, itemsAt(configurations, region.members)))
      .map((cut) => cut.map((condition) => narrowed(region, condition)))
      .filter((sides) => sides.every(({ members }) => members.length >= leastMembers))
      .map((sides) => ({ region, sides, gain: error - squaredErrorOf(sides[0]) - squaredErrorOf(sides[1]) }));
  };

  const regions: Region[] = [{ conditions: [], members: indexesBelow(points.length) }];
  let splits = splitsOf(regions[0]);
  while (regions.length < MOST_REGIONS) {
    const [best] = splits.sort((left, right) => right.gain - left.gain);
    if (!best || best.gain <= LEAST_SPLIT_GAIN * variance(values) * values.length) break;
    regions.splice(regions.indexOf(best.region), 1, ...best.sides);
    splits = [...splits.filter(({ region }) => region !== best.region), ...best.sides.flatMap(splitsOf)];
  }
  return regions;
}
