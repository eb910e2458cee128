import { describeConditions } from '../advice/conditions';
import { fromScale } from '../models/scale';
import { evenlyChosen } from '../numerics/evenly-chosen';
import { extent, mean, median, quantile } from '../numerics/statistics';
import { itemsAt } from '../numerics/vectors';
import type { Point } from '../space/box';
import { describeConfiguration, INACTIVE, isNumeric, valueAt } from '../space/dimension';
import type { Importance, Rule } from '../study/findings';
import { formatNumber, formatPercent } from '../text/quantities';
import { type Region, regionsOf } from './regions';
import type { Surface } from './surface';

const MOST_DIMENSIONS = 6;
const MOST_TRENDS = 3;
const PROFILE_POINTS = 40;
const PROFILE_NUMBERS = 7;
const PROFILE_CATEGORIES = 30;
/** A change is told only if it is at least this fraction of the metric's range over the whole space. */
const LEAST_SHARE_OF_RANGE = 0.08;
/** And always if it is this many log units. */
const NEVER_FLAT = 0.2;

interface Trend {
  readonly dimension: string;
  readonly size: number;
  readonly text: string;
}

/** The regions of the space in which the metric behaves in one way, each in words. */
export function rulesOf(surface: Surface, importance: readonly Importance[]): Rule[] {
  const { dimensions } = surface.landscape.space;
  const axes = importance
    .filter(({ share }) => share > 0)
    .slice(0, MOST_DIMENSIONS)
    .map(({ dimension }) => dimensions.findIndex(({ name }) => name === dimension));
  if (axes.length === 0) return [];
  const range = quantile(surface.values, 0.99) - quantile(surface.values, 0.01);
  const leastChange = Math.min(LEAST_SHARE_OF_RANGE * range, surface.scale === 'log' ? NEVER_FLAT : range);
  return regionsOf(surface, itemsAt(dimensions, axes)).map((region) => ruleOf(surface, region, axes, leastChange));
}

function ruleOf(surface: Surface, region: Region, axes: readonly number[], leastChange: number): Rule {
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
function trendOf(surface: Surface, members: readonly Point[], axis: number): Trend | undefined {
  const dimension = surface.landscape.space.dimensions[axis];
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
    return {
      dimension: dimension.name,
      size,
      text: `${rise > 0 ? 'rises' : 'falls'} with ${dimension.name} (${amount(rise)})`,
    };
  }
  const ends = median([profile[0], profile[profile.length - 1]]);
  const isPeak = isNumeric(dimension) && highest - ends > ends - lowest;
  const at = describeConfiguration({
    [dimension.name]: valueAt(dimension, levels[profile.indexOf(isPeak ? highest : lowest)]),
  });
  return {
    dimension: dimension.name,
    size,
    text: `is ${isPeak ? 'highest' : 'lowest'} at ${at} (${amount(isPeak ? size : -size)})`,
  };
}
