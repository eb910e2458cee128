import { extent, median } from '../../numerics/statistics';
import { type Configuration, configurationKey } from '../../space/dimension';
import { isAtMost } from '../../space/size';
import { Space } from '../../space/space';
import type { Sample } from '../../study/sample';
import type { Metric } from '../../study/study';
import { type ComparedProblem, failuresOf, isMeasured, type Pair, pairsOf, placeOf } from './pairs';

/** A place is given up once "before" has failed in this many pairs, and never ran. */
const PAIRS_TO_GIVE_UP = 4;
/** So many places drawn at random miss a fifth of the space less than once in fifty. */
const LEAST_PLACES = 18;

/** A configuration of the other dimensions, with its pairs in order. */
export interface Place {
  readonly configuration: Configuration;
  readonly pairs: readonly Pair[];
}

/** A comparison's pairs by place. Planning and concluding both start from it, and need no other state. */
export class Places {
  /** Of the other dimensions. */
  readonly space: Space;
  readonly included: readonly Configuration[];
  readonly pairs: readonly Pair[];
  /** In the order of their first pairs. */
  readonly tried: readonly Place[];
  /** Those of `tried` where more pairs could tell something. */
  readonly usable: readonly Place[];
  private readonly byKey = new Map<string, { configuration: Configuration; pairs: Pair[] }>();

  constructor(
    readonly problem: ComparedProblem,
    samples: readonly Sample[],
  ) {
    const { space, compare, include } = problem;
    const included = include.map((configuration) => placeOf(configuration, compare));
    this.included = [...new Map(included.map((place) => [configurationKey(place), place])).values()];
    const dimensions = space.dimensions.filter(({ name }) => name !== compare.dimension);
    this.space = new Space({ dimensions, constraints: space.constraints }, this.included);
    this.pairs = pairsOf(problem, samples);
    for (const pair of this.pairs) {
      const key = configurationKey(pair.place);
      const place = this.byKey.get(key) ?? { configuration: pair.place, pairs: [] };
      this.byKey.set(key, place);
      place.pairs.push(pair);
    }
    this.tried = [...this.byKey.values()];
    this.usable = this.tried.filter((place) => !isUnusable(place));
  }

  at(configuration: Configuration): Place | undefined {
    return this.byKey.get(configurationKey(configuration));
  }

  /** There is nowhere to search. */
  get isSingle(): boolean {
    return isAtMost(this.space.size(), 1);
  }

  get isExhausted(): boolean {
    return isAtMost(this.space.size(), this.tried.length);
  }

  /** How many places have a pair that ended `ok` on both sides. */
  get measuredCount(): number {
    return this.tried.filter(({ pairs }) => pairs.some(isMeasured)).length;
  }

  /** Enough places were measured to speak for the space. */
  get isCovered(): boolean {
    return this.isExhausted || this.measuredCount >= LEAST_PLACES;
  }

  /** About equally many pairs of each place, so that one that was measured again and again does not outweigh the rest. */
  get evenPairs(): Pair[] {
    const [fewest] = extent(this.usable.map(({ pairs }) => pairs.length));
    return this.usable.flatMap(({ pairs }) => pairs.slice(0, this.isExhausted ? fewest + 1 : 1));
  }
}

function isUnusable({ pairs }: Place): boolean {
  if (pairs.some(({ before }) => before.status === 'ok')) return false;
  return pairs.length >= PAIRS_TO_GIVE_UP || pairs.every(({ before }) => before.status === 'infeasible');
}

/** Each measured pair's change as a fraction, signed so that more is worse. A change from zero counts as 100%. */
export function harmsOf(pairs: readonly Pair[], { name, better }: Metric): number[] {
  return pairs.filter(isMeasured).map((pair) => {
    const [before, after] = [pair.before.metrics[name], pair.after.metrics[name]];
    const change = before === 0 ? Math.sign(after) : (after - before) / Math.abs(before);
    return better === 'lower' ? change : -change;
  });
}

export function typicalHarm({ pairs }: Place, metric: Metric): number {
  const harms = harmsOf(pairs, metric);
  return harms.length > 0 ? median(harms) : 0;
}

/** "After" failed in at least half of the pairs, and more often than "before". */
export function looksBroken({ pairs }: Place): boolean {
  const { before, after } = failuresOf(pairs);
  return after > before && 2 * after >= pairs.length;
}

/** What places are ranked by: the harm to the metric that suffers most. A failure outranks any. */
export function worstHarm(place: Place, metrics: readonly Metric[]): number {
  return looksBroken(place) ? Number.MAX_VALUE : Math.max(...metrics.map((metric) => typicalHarm(place, metric)));
}

export function worstFirst(places: readonly Place[], metrics: readonly Metric[]): Place[] {
  return places
    .map((place) => ({ place, harm: worstHarm(place, metrics) }))
    .sort((left, right) => right.harm - left.harm)
    .map(({ place }) => place);
}
