import { pointKey } from '../space/box';
import { type Configuration, INACTIVE, levelOf, valueIn } from '../space/dimension';
import type { SpaceDefinition } from '../space/space';

/** The space in which a `given` number that lies between its dimension's values is that dimension's only one. */
export function admitGiven(space: SpaceDefinition, given: Configuration): SpaceDefinition {
  const dimensions = space.dimensions.map((dimension) => {
    const value = valueIn(given, dimension.name);
    if (typeof value !== 'number' || levelOf(dimension, value) !== undefined) return dimension;
    return { name: dimension.name, when: dimension.when, kind: 'numbers', values: [value] } as const;
  });
  const points = space.points?.map((point) =>
    point.map((level, axis) => (dimensions[axis] === space.dimensions[axis] || level === INACTIVE ? level : 0)),
  );
  return {
    ...space,
    dimensions,
    points: points && [...new Map(points.map((point) => [pointKey(point), point])).values()],
  };
}
