import { type Condition, cutsOf } from '../advice/conditions';
import { LeastSquares } from '../numerics/least-squares';
import { variance } from '../numerics/statistics';
import { indexesBelow, itemsAt } from '../numerics/vectors';
import type { Dimension } from '../space/dimension';
import { Encoding, featuresOf } from '../space/encoding';
import type { Surface } from './surface';

const MOST_REGIONS = 5;
const LEAST_SHARE_OF_SPACE = 0.06;
/** A split must explain this much more of the metric's variance. */
const LEAST_GAIN = 0.015;

export interface Region {
  readonly conditions: readonly Condition[];
  /** Indexes of the surface's points. */
  readonly members: readonly number[];
}

/**
 * The leaves of a small linear model tree, grown on the model's surface. It splits by squared error and not by
 * Equation 1, whose R² shuns a side that is nearly flat: the very region that a reader wants to hear of.
 */
export function regionsOf(surface: Surface, dimensions: readonly Dimension[]): Region[] {
  const { points, values, landscape } = surface;
  const configurations = points.map((point) => landscape.space.configurationAt(point));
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
    if (!best || best.gain <= LEAST_GAIN * variance(values) * values.length) break;
    regions.splice(regions.indexOf(best.region), 1, ...best.sides);
    splits = [...splits.filter(({ region }) => region !== best.region), ...best.sides.flatMap(splitsOf)];
  }
  return regions;
}
