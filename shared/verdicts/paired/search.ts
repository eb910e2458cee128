import { encodingFor, type Observations, observe } from '../../models/data/observations';
import { REGRESSORS } from '../../models/regressors/kinds';
import { uncertaintiesOf } from '../../models/regressors/regressor';
import type { Random } from '../../numerics/random';
import { median, sum } from '../../numerics/statistics';
import { indexOfLargest } from '../../numerics/vectors';
import { type Point, pointKey } from '../../space/box';
import { type Configuration, INACTIVE, isNumeric, levelCount } from '../../space/dimension';
import type { Sample } from '../../study/sample';
import type { Metric } from '../../study/study';
import { harmsOf, looksBroken, type Place, type Places, typicalHarm, worstFirst, worstHarm } from './places';

/** A number's values are cut into this many bands, and new places fill the emptiest. */
const BANDS = 5;
const SPREAD_CANDIDATES = 30;
const CLIMB_CANDIDATES = 500;
/** A place is worth fresh pairs when it is this many standard errors beyond the tolerance (`npm run bench:verdicts`). */
const SUSPICIOUS_ERRORS = 2;
/** The median absolute deviation of a standard normal. */
const NORMAL_MAD = 0.6745;

/** Up to `count` places that were never tried, spread over the space. When none is left, the least measured ones. */
export function survey(places: Places, count: number, random: Random): Configuration[] {
  const { space } = places;
  const taken = triedPoints(places);
  const bandsOf = (point: Point): string[] =>
    space.dimensions.map((dimension, axis) => {
      const isBanded = isNumeric(dimension) && point[axis] !== INACTIVE;
      return `${axis}:${isBanded ? Math.floor((BANDS * point[axis]) / levelCount(dimension)) : point[axis]}`;
    });
  const visits = new Map<string, number>();
  const visit = (point: Point): void => {
    for (const band of bandsOf(point)) visits.set(band, (visits.get(band) ?? 0) + 1);
  };
  taken.forEach(visit);
  const candidates = space.draw(random, SPREAD_CANDIDATES + count, space.whole, new Set(taken.map(pointKey)));
  const chosen: Configuration[] = [];
  while (chosen.length < count && candidates.length > 0) {
    const room = candidates.map((point) => -sum(bandsOf(point).map((band) => visits.get(band) ?? 0)));
    const [point] = candidates.splice(indexOfLargest(room), 1);
    visit(point);
    chosen.push(space.configurationAt(point));
  }
  if (chosen.length > 0) return chosen;
  const again = places.usable.toSorted((left, right) => left.pairs.length - right.pairs.length);
  return again.length > 0 ? Array.from({ length: count }, (_, index) => again[index % again.length].configuration) : [];
}

/** The places that look worse than noise explains, the worst first. */
export function suspectsOf({ problem, usable }: Places): Place[] {
  const noises = problem.metrics.map((metric) => noiseOf(usable, metric));
  const standsOut = (place: Place): boolean =>
    problem.metrics.some((metric, index) => {
      const error = noises[index] / Math.sqrt(place.pairs.length);
      return typicalHarm(place, metric) > problem.compare.tolerance + SUSPICIOUS_ERRORS * error;
    });
  return worstFirst(
    usable.filter((place) => looksBroken(place) || standsOut(place)),
    problem.metrics,
  );
}

/**
 * The standard deviation of one pair's harm. The scatter between places also holds their true differences, and that
 * within places holds the luck for which they were chosen, so the smaller is taken. It is zero until some place has
 * two pairs, which sends the first fresh pair to the worst place.
 */
function noiseOf(places: readonly Place[], metric: Metric): number {
  const harms = places.map(({ pairs }) => harmsOf(pairs, metric)).filter((each) => each.length > 0);
  const steps = harms.flatMap((each) => each.slice(1).map((harm, index) => Math.abs(harm - each[index]) / Math.SQRT2));
  if (steps.length === 0) return 0;
  const centre = median(harms.map(([first]) => first));
  return Math.min(median(steps), median(harms.map(([first]) => Math.abs(first - centre)))) / NORMAL_MAD;
}

/** Up to `count` untried places where a Gaussian process of the harm expects the most. */
export function climb(places: Places, count: number, random: Random): Configuration[] {
  const { space, problem } = places;
  const samples = places.usable.map(
    (place): Sample => ({
      configuration: place.configuration,
      purpose: 'pair',
      round: 0,
      status: 'ok',
      metrics: { harm: Math.asinh(worstHarm(place, problem.metrics)) },
      repeats: {},
    }),
  );
  const encoding = encodingFor(space.definition, samples, 'log');
  const { data } = observe(samples, 'harm', encoding, 'linear') as Observations;
  const regressor = REGRESSORS['gaussian-process'];
  const fitted = regressor.load(regressor.fit(data, random, 'trial'), encoding.columns);
  const candidates = space
    .draw(random, CLIMB_CANDIDATES, space.whole, new Set(triedPoints(places).map(pointKey)))
    .map((point) => space.configurationAt(point));
  const rows = candidates.map((configuration) => encoding.encode(configuration));
  const uncertainties = uncertaintiesOf(fitted, rows);
  return fitted
    .means(rows)
    .map((mean, row) => ({ configuration: candidates[row], bound: mean + Math.sqrt(uncertainties[row].variance) }))
    .sort((left, right) => right.bound - left.bound)
    .slice(0, count)
    .map(({ configuration }) => configuration);
}

function triedPoints({ space, tried }: Places): Point[] {
  return space.validPointsOf(tried.map(({ configuration }) => configuration));
}
