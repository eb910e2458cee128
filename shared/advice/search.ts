import { Random } from '../numerics/random';
import { type Box, boxHas, type Point, pointKey } from '../space/box';
import { type Configuration, levelOf, valueIn } from '../space/dimension';
import type { Space } from '../space/space';
import { Moves } from './moves';

/** Up to this many configurations are all evaluated. The constants below bound the time that a larger space takes. */
const MOST_TRIED_IN_FULL = 6000;
const RANDOM_STARTS = 1000;
const PARENTS = 12;
const CHILDREN_OF_EACH = 10;
const MAX_GENERATIONS = 80;
/** The evolution ends after this many generations in a row that bring no new parent. */
const PATIENCE = 5;

export interface SearchOptions<Result> {
  readonly space: Space;
  /** Only configurations with these values are tried. */
  readonly given: Configuration;
  /** Tried in any case, if they are in the space: what was measured. */
  readonly starts: readonly Configuration[];
  evaluate(configurations: readonly Configuration[]): Result[];
  /** Negative when the left is better. */
  compare(left: Result, right: Result): number;
  /** The results to search around. The best few by default. */
  parentsAmong?(ranked: readonly Result[]): Result[];
}

/** All that was tried, the best first. A small space is tried in full, and a large one by a seeded evolution. */
export function searchSpace<Result>(search: SearchOptions<Result>): Result[] {
  const { space, compare, parentsAmong = (ranked) => ranked.slice(0, PARENTS) } = search;
  const box = boxOfGiven(space, search.given);
  const tried = new Set<string>();
  const points = new Map<Result, Point>();
  let ranked: Result[] = [];
  const tryOut = (candidates: readonly Point[]): void => {
    const fresh = candidates.filter((point) => tried.size < tried.add(pointKey(point)).size);
    const results = search.evaluate(fresh.map((point) => space.configurationAt(point)));
    for (const [index, result] of results.entries()) points.set(result, fresh[index]);
    ranked = ranked.concat(results).sort(compare);
  };

  const listed = space.listIn(box, MOST_TRIED_IN_FULL);
  if (listed) {
    tryOut(listed);
    return ranked;
  }
  const random = new Random(0, 'search');
  const moves = new Moves(space, box, random);
  const starts = search.starts
    .map((configuration) => space.validPointOf(configuration))
    .filter((point): point is Point => point !== undefined && boxHas(box, point));
  tryOut([...starts, ...space.draw(random, RANDOM_STARTS, box)]);
  for (let generation = 0, stale = 0; generation < MAX_GENERATIONS && stale < PATIENCE; generation++) {
    const elite = new Set(parentsAmong(ranked));
    const parents = random.sample([...elite], PARENTS).map((result) => points.get(result) as Point);
    const children = parents.flatMap((parent) => Array.from({ length: CHILDREN_OF_EACH }, () => moves.mutate(parent)));
    tryOut(children.filter((child) => child !== undefined));
    stale = parentsAmong(ranked).every((result) => elite.has(result)) ? stale + 1 : 0;
  }
  return ranked;
}

/** The values must be among their dimensions'. */
function boxOfGiven(space: Space, given: Configuration): Box {
  return space.dimensions.map((dimension, axis) => {
    const value = valueIn(given, dimension.name);
    const level = value === undefined ? undefined : levelOf(dimension, value);
    return level === undefined ? space.whole[axis] : { low: level, high: level };
  });
}
