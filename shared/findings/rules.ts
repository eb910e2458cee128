import { type Condition, cutsOf, describeConditions } from '../advice/conditions';
import { fromScale, toScale } from '../models/data/target';
import { LeastSquares } from '../numerics/least-squares';
import { extent, median, quantile, variance } from '../numerics/statistics';
import { indexesBelow, itemsAt } from '../numerics/vectors';
import type { Point } from '../space/box';
import { configurationKey, type Dimension, describeConfiguration, type Value } from '../space/dimension';
import { Encoding, featuresOf, type Scale } from '../space/encoding';
import type { Importance, Rule, Trend } from '../study/findings';
import { formatNumber, formatPercent } from '../text/quantities';
import type { CrossCheck, Witness } from './cross-check';
import type { MetricSurface } from './surface';
import { LEAST_WITNESSES, type RegionEvidence, trendOf } from './trends';

/** These two limits, and `MOST_REGIONS`, keep the rules short enough to read. */
const MOST_DIMENSIONS = 6;
const MOST_TRENDS = 3;
/** A change is told only if it is at least this fraction of the metric's range over the whole space. */
const LEAST_SHARE_OF_RANGE = 0.08;
/** A change of this many log units is always told, whatever the range. */
const NEVER_FLAT = 0.2;
const LEAST_SAMPLES_IF_FLAT = 3;

const MOST_REGIONS = 5;
const LEAST_SHARE_OF_SPACE = 0.06;
/** A split must explain this much more of the metric's variance. */
const LEAST_SPLIT_GAIN = 0.015;

interface Region {
  readonly conditions: readonly Condition[];
  /** Indexes of the surface's points. */
  readonly members: readonly number[];
}

/** The regions of the space in which the metric behaves in one way, each in words. */
export function rulesOf(surface: MetricSurface, check: CrossCheck, importance: readonly Importance[]): Rule[] {
  const { space } = surface.modelled;
  const axes = importance
    .filter(({ share }) => share > 0)
    .slice(0, MOST_DIMENSIONS)
    .map(({ dimension }) => space.dimensions.findIndex(({ name }) => name === dimension));
  if (axes.length === 0 || check.witnesses.length === 0) return [];
  // A smooth model blurs a cliff, which the measurements beside it do not.
  const measured = new Map(check.witnesses.map((each) => [configurationKey(each.configuration), each.measured]));
  const valuesAt = (points: readonly Point[]): number[] =>
    surface
      .valuesAt(points)
      .map((value, at) => measured.get(configurationKey(space.configurationAt(points[at]))) ?? value);
  const values = valuesAt(surface.points);
  const range = quantile(values, 0.99) - quantile(values, 0.01);
  const leastChange = Math.min(LEAST_SHARE_OF_RANGE * range, surface.scale === 'log' ? NEVER_FLAT : range);
  return regionsOf(surface, values, check, leastChange, itemsAt(space.dimensions, axes)).map(
    ({ conditions, members }) => {
      const witnesses = witnessesWhere(conditions, check);
      const inside = { points: itemsAt(surface.points, members), values: itemsAt(values, members), witnesses };
      return ruleOf({ surface, check, valuesAt, leastChange, ...inside }, conditions, axes);
    },
  );
}

function ruleOf(region: RegionEvidence, bounds: readonly Condition[], axes: readonly number[]): Rule {
  const { surface, values, witnesses, leastChange } = region;
  const { scale, metric, modelled } = surface;
  const measured = witnesses.map((witness) => witness.measured);
  const cutOff = witnesses.filter(({ isBound }) => isBound);
  const isFlat = cutOff.length === 0 && agree(witnesses, leastChange) && spreadOf(values, 0.1) <= leastChange;
  // Neither a range nor the size of a trend can be read from bounds.
  const found = isFlat || cutOff.length > 0 ? [] : axes.map((axis) => trendOf(region, axis));
  const flatIn = axes
    .filter((_, at) => found[at] === 'flat')
    .map((axis) => modelled.space.dimensions[axis].name)
    .filter((name) => bounds.some(({ dimension }) => dimension === name));
  const sizeOf = ({ change }: Trend): number => Math.abs(toScale(scale, change + fromScale(scale, 0)));
  const trends = found
    .filter((trend) => typeof trend === 'object')
    .sort((left, right) => sizeOf(right) - sizeOf(left))
    .slice(0, MOST_TRENDS);

  const typical = fromScale(scale, median(isFlat ? measured : values));
  const [low, high] = [0.05, 0.95].map((share) => formatNumber(fromScale(scale, quantile(values, share))));
  const behaviour =
    cutOff.length > 0
      ? [describeCutoffs(witnesses, scale)]
      : isFlat
        ? [`is flat, about ${formatNumber(typical)}`]
        : [
            low === high ? `is mostly about ${low}` : `is mostly ${low} to ${high}`,
            ...flatIn.map((name) => `is flat in ${name}`),
            ...trends.map((trend) => describeTrend(trend, scale)),
          ];
  const conditions = describeConditions(bounds);
  const text = `${conditions.join(' and ') || 'everywhere'}: ${metric} ${behaviour.join(', ')}`;
  return { conditions, share: values.length / surface.points.length, typical, isFlat, flatIn, trends, text };
}

function describeCutoffs(witnesses: readonly Witness[], scale: Scale): string {
  const valuesOf = (isBound: boolean): number[] =>
    witnesses.flatMap((each) => (each.isBound === isBound ? fromScale(scale, each.measured) : []));
  const [bounds, values] = [valuesOf(true), valuesOf(false)];
  const rest =
    values.length > 0 ? `, and was ${[...new Set(extent(values).map(formatNumber))].join(' to ')} in the rest` : '';
  return `is at least ${formatNumber(Math.min(...bounds))} (cut off) in ${bounds.length} of ${witnesses.length} configurations tried${rest}`;
}

function witnessesWhere(conditions: readonly Condition[], { witnesses }: CrossCheck): Witness[] {
  return witnesses.filter(({ configuration }) => conditions.every(({ holds }) => holds(configuration)));
}

function agree(witnesses: readonly Witness[], leastChange: number): boolean {
  const measured = witnesses.map((witness) => witness.measured);
  return measured.length >= LEAST_SAMPLES_IF_FLAT && spreadOf(measured, 0.02) <= leastChange;
}

/** The range of the values, without the share `tail` at each end. */
function spreadOf(values: readonly number[], tail: number): number {
  return quantile(values, 1 - tail) - quantile(values, tail);
}

function describeTrend({ dimension, kind, from, to, change }: Trend, scale: Scale): string {
  const amount = `(${change > 0 ? '+' : ''}${(scale === 'log' ? formatPercent : formatNumber)(change)})`;
  const at = (value: Value): string => `at ${describeConfiguration({ [dimension]: value })}`;
  if (kind === 'rises' || kind === 'falls') return `${kind} with ${dimension} ${amount}`;
  return `is ${kind} ${at(to)} ${kind === 'lower' ? `than ${at(from)} ` : ''}${amount}`;
}

/**
 * The leaves of a small linear model tree, grown on the model's surface. It splits by squared error and not by
 * Equation 1, whose R² scores a nearly flat side badly, although that is a region that a reader wants to know of.
 */
function regionsOf(
  { points, modelled }: MetricSurface,
  values: readonly number[],
  check: CrossCheck,
  leastChange: number,
  dimensions: readonly Dimension[],
): Region[] {
  const configurations = points.map((point) => modelled.space.configurationAt(point));
  const encoding = new Encoding(dimensions, configurations, 'log');
  const features = configurations.map((configuration) => featuresOf(encoding.columns, encoding.encode(configuration)));
  const rows = features.map((row, index) => [...row, values[index] - values[0]]);
  const leastMembers = Math.max(features[0].length + 1, LEAST_SHARE_OF_SPACE * points.length);

  const squaredErrorOf = ({ conditions, members }: Region): number => {
    // No trend is told where runs were cut off, so only a split that sets them apart explains anything.
    const cutOff = witnessesWhere(conditions, check).map(({ isBound }) => Number(isBound));
    if (cutOff.includes(1)) return 4 * variance(cutOff) * variance(values) * members.length;
    const squares = new LeastSquares(features[0].length);
    for (const member of members) squares.add(rows[member]);
    return (1 - squares.rSquared()) * variance(itemsAt(values, members)) * members.length;
  };
  const narrowed = ({ conditions, members }: Region, condition: Condition): Region => ({
    conditions: [...conditions, condition],
    members: members.filter((member) => condition.holds(configurations[member])),
  });
  // A split that leaves too few samples to bear out a trend would trade that trend for a bare range.
  const isSampled = ({ conditions }: Region): boolean => {
    const inside = witnessesWhere(conditions, check);
    return inside.length >= LEAST_WITNESSES || agree(inside, leastChange);
  };
  const splitsOf = (region: Region): { region: Region; sides: Region[]; gain: number }[] => {
    const error = squaredErrorOf(region);
    // A cliff is known to lie beside a sample, and a long range has too many values for each to be tried.
    const sampled = witnessesWhere(region.conditions, check).map(({ configuration }) => configuration);
    const cuts = [sampled, itemsAt(configurations, region.members)].flatMap((some) =>
      dimensions.flatMap((dimension) => cutsOf(dimension, some)),
    );
    return [...new Map(cuts.map((cut) => [cut[0].text, cut])).values()]
      .map((cut) => cut.map((condition) => narrowed(region, condition)))
      .filter((sides) => sides.every((side) => side.members.length >= leastMembers && isSampled(side)))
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
