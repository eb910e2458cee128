import { Random } from '../../numerics/random';
import type { Configuration } from '../../space/dimension';
import { paidSamples } from '../../study/budget';
import type { StopReason } from '../../study/findings';
import type { Choice, Sample } from '../../study/sample';
import { dissenting, judgeAverage, outcomeOf } from './conclude';
import { earlyLook, LAST_LOOK } from './look';
import { type ComparedProblem, variantsOf } from './pairs';
import { looksBroken, type Place, Places, worstFirst } from './places';
import { climb, survey, suspectsOf } from './search';

/** In each block of this many pairs, each variant goes first equally often, so going first is no advantage. */
const BLOCK_PAIRS = 4;
/** A round adds at least this share to the pairs so far, so that a large budget takes few rounds. */
const ROUND_GROWTH = 0.1;
/** These three are tuned by `npm run bench:verdicts`. The first survey takes at most a third of the budget. */
const FIRST_SURVEY_PAIRS = 10;
const CLIMBING_PAIRS = 5;
const PAIRS_KEPT_TO_CONFIRM = 10;
/** Fewer fresh pairs seldom confirm a place, so they do more for the average. */
const LEAST_PAIRS_TO_CONFIRM = 4;

export interface PairPlan {
  /** Whole pairs, to be deployed in this order. Empty exactly when there is a `stop`. */
  readonly choices: readonly Choice[];
  readonly stop?: StopReason;
}

/** The next round of a study with `compare`. `affordable` gives those of the choices that the budget's cost allows. */
export function planPairs(
  problem: ComparedProblem,
  samples: readonly Sample[],
  affordable: (choices: readonly Choice[]) => readonly Choice[],
): PairPlan {
  const places = new Places(problem, samples);
  const paid = paidSamples(samples).length;
  const left = Math.floor((problem.budget.deployments - paid) / 2);
  const included = places.included.filter((place) => !places.at(place));
  if (included.length === 0 && isDecided(places)) return { choices: [], stop: 'decided' };
  if (left <= 0) return { choices: [], stop: 'deployments' };

  const count = Math.min(left, roundSize(places));
  const next =
    included.length > 0
      ? included.slice(0, count)
      : choosePlaces(places, count, left, new Random(problem.seed, 'places', paid));
  if (next.length === 0) return { choices: [], stop: places.isExhausted ? 'space' : 'search' };
  const wanted = next.flatMap((place, index) => pairAt(problem, place, places.pairs.length + index));
  const allowed = new Set(affordable(wanted));
  const choices = wanted.filter((choice, index) => allowed.has(choice) && allowed.has(wanted[index ^ 1]));
  return choices.length > 0 ? { choices } : { choices, stop: 'cost' };
}

function isDecided(places: Places): boolean {
  const { verdict, where } = outcomeOf(places, earlyLook(places.pairs.length));
  // An average that is worse still leaves the question of where.
  if (verdict === 'inconclusive' || (verdict === 'worse' && !where && !places.isSingle)) return false;
  return verdict === outcomeOf(places, LAST_LOOK).verdict;
}

/**
 * In pairs. With `parallel`, a round is what starts at once, so both halves of a pair have the same neighbours. The
 * first is one pair, since a study starts only a few deployments until one has worked.
 */
function roundSize({ problem, pairs }: Places): number {
  if (pairs.length === 0) return 1;
  return Math.max(1, Math.floor(problem.parallel > 1 ? problem.parallel / 2 : ROUND_GROWTH * pairs.length));
}

/** Surveys the space until a place stands out, looks around it for a worse one, and confirms the worst. */
function choosePlaces(places: Places, count: number, left: number, random: Random): Configuration[] {
  const { pairs, problem } = places;
  const firstSurvey = Math.min(FIRST_SURVEY_PAIRS, problem.budget.deployments / 2 / 3);
  if (places.isSingle || (pairs.length < firstSurvey && !places.isExhausted)) return survey(places, count, random);

  const suspects = suspectsOf(places);
  const heldUp = suspects.filter((place) => place.pairs.length > 1);
  const lastFresh = pairs.findLastIndex((pair) => places.at(pair.place)?.pairs[0] !== pair);
  const climbs = Math.min(count, CLIMBING_PAIRS - (pairs.length - 1 - lastFresh), left - PAIRS_KEPT_TO_CONFIRM);
  const hasJustHeldUp = heldUp.length === 1 && heldUp[0].pairs.length === 2;
  if (hasJustHeldUp && climbs > 0 && !places.isExhausted && !places.usable.some(looksBroken)) {
    const higher = climb(places, climbs, random);
    if (higher.length > 0) return higher;
  }

  // Staying with one place keeps the fresh pairs from being spread thinly over many that are equally bad.
  const target = heldUp.find((place) => place.pairs.at(-1) === pairs.at(-1)) ?? suspects[0] ?? unsettled(places);
  if (!target || target.pairs.length - 1 + left < LEAST_PAIRS_TO_CONFIRM) return survey(places, count, random);
  const again = Array.from({ length: Math.min(count, target.pairs.length) }, () => target.configuration);
  // In a long study noise always offers some suspect, which must not hold up the survey.
  const spare = Math.min(count, Math.floor(ROUND_GROWTH * pairs.length)) - again.length;
  return [...(spare > 1 ? survey(places, spare, random) : []), ...again];
}

/** Once the average has a verdict: the place that must be measured again before the study has one. */
function unsettled(places: Places): Place | undefined {
  const { verdict } = judgeAverage(places, earlyLook(places.pairs.length));
  if (verdict === 'worse') return worstFirst(places.usable, places.problem.metrics)[0];
  return verdict !== 'inconclusive' && places.isCovered ? dissenting(places, verdict)[0] : undefined;
}

/** The two halves of the study's pair with this number, from 0. */
function pairAt(problem: ComparedProblem, place: Configuration, number: number): Choice[] {
  const block = new Random(problem.seed, 'order', Math.floor(number / BLOCK_PAIRS));
  const isReversed = block.shuffle(Array.from({ length: BLOCK_PAIRS }, (_, index) => index % 2 === 1));
  const halves = variantsOf(problem).map(
    (variant): Choice => ({ configuration: { [problem.compare.dimension]: variant, ...place }, purpose: 'pair' }),
  );
  return isReversed[number % BLOCK_PAIRS] ? halves.toReversed() : halves;
}
