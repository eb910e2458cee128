import { Random } from '../../numerics/random';
import { sum } from '../../numerics/statistics';
import type { LearningJob } from '../base/checkpoints';
import type { Hmm } from '../base/model';
import { rowCountOf, type Series, visitsOf } from '../base/series';
import { type Segmentation, Segmenter } from './segmenter';
import { initialTempering, measureTempering, type Tempering } from './tempering';
import { beatsWandering } from './wandering';

// The constants of this search were tuned with `npm run bench:phases`.
const TEMPERING_ROUNDS = 5;
const SETTLED_ROUNDS = 3;
const TEMPERING_STATES = 10;
/**
 * This is lower than the search's cost, so that no visit spans two phases and makes the readings seem slower than
 * they are.
 */
const TEMPERING_SWITCH_COST = 6;
/** These are in nats. Each lower cost is tried only when the one before leaves fewer states than were asked for. */
const SWITCH_COSTS = [8, 4, 2, 1];
const STARTS = 8;
const FEWEST_STARTING_STATES = 14;
const SPARE_STATES = 4;

/** The first `readingCount` columns are readings, and any others are derived from them. */
export function findTemperedHmm(features: Series, readingCount: number, job: LearningJob): Hmm {
  const { phases } = job;
  const tempering = settleTempering(features, readingCount, job);
  const mostStates = Math.max(FEWEST_STARTING_STATES, (phases ?? 0) + SPARE_STATES);
  for (let attempt = 0; ; attempt++) {
    const segmenter = new Segmenter(features, tempering, SWITCH_COSTS[attempt], mostStates);
    const segmentations = bestOfEachSize(segmenter, attempt, job);
    if (phases === undefined) return segmenter.finish(chooseCount(segmentations, segmenter, features, tempering));
    const nearest = segmentations.findLast(({ sums }) => sums.length <= phases) ?? segmentations[0];
    if (nearest.sums.length === phases || attempt === SWITCH_COSTS.length - 1) return segmenter.finish(nearest);
  }
}

/**
 * The visits depend on the tempering, and it is measured within the visits, so the two are found in rounds. An unlucky
 * round leaves two phases in one visit, which can only raise the temperature: the lowest of the last few is kept.
 */
function settleTempering(features: Series, readingCount: number, { checkpoints, seed }: LearningJob): Tempering {
  const rounds = checkpoints.run<Tempering[]>({
    name: 'tempering',
    stage: 'phases',
    steps: TEMPERING_ROUNDS,
    progress: { before: 0, total: TEMPERING_ROUNDS + STARTS },
    start: () => [initialTempering(features.width, readingCount)],
    step: (earlier, round) => {
      const segmenter = new Segmenter(features, earlier[round], TEMPERING_SWITCH_COST, TEMPERING_STATES);
      const labels = segmenter.label(segmenter.start(new Random(seed, 'tempering', round)));
      return [...earlier, measureTempering(features, visitsOf(labels, features.runs), readingCount)];
    },
  });
  return rounds
    .slice(-SETTLED_ROUNDS)
    .reduce((lowest, next) => (next.temperature < lowest.temperature ? next : lowest));
}

/** Each start is merged down to one state. The result is in order of size. */
function bestOfEachSize(segmenter: Segmenter, attempt: number, { checkpoints, seed }: LearningJob): Segmentation[] {
  return checkpoints.run<Segmentation[]>({
    name: `starts ${attempt}`,
    stage: 'phases',
    steps: STARTS,
    progress: { before: TEMPERING_ROUNDS + attempt * STARTS, total: TEMPERING_ROUNDS + (attempt + 1) * STARTS },
    start: () => [],
    step: (found, index) => {
      const first = index === 0 ? segmenter.startFromSlices() : segmenter.start(new Random(seed, 'start', index));
      const all = [...found, first];
      while (all[all.length - 1].sums.length > 1) all.push(segmenter.merge(all[all.length - 1]));
      all.sort((left, right) => left.sums.length - right.sums.length || right.score - left.score);
      return all.filter((segmentation, at) => segmentation.sums.length !== all[at - 1]?.sums.length);
    },
  });
}

/** As in an information criterion, a phase pays this for each column, times the logarithm of the independent rows. */
const PRICE_PER_COLUMN = 0.85;
/**
 * It also pays this for each column of each independent row. No column is truly Gaussian, so a longer or a wider trace
 * would otherwise have more phases.
 */
const PRICE_PER_READING = 0.025;
/** But a phase pays at most this for each row of its own, so that a rare one that is distinct survives. */
const MOST_PRICE_PER_OWN_ROW = 4;

/** The segmentation whose phases best earn their price, in tempered nats. The first one has a single phase. */
function chooseCount(
  segmentations: readonly Segmentation[],
  segmenter: Segmenter,
  features: Series,
  { temperature, readingCount }: Tempering,
): Segmentation {
  const independentRows = rowCountOf(features) / temperature;
  const priceOf = (ownRows: number): number =>
    PRICE_PER_COLUMN * readingCount * Math.log(Math.max(2, independentRows)) +
    Math.min(PRICE_PER_READING * readingCount * independentRows, (MOST_PRICE_PER_OWN_ROW * ownRows) / temperature);
  const worthOf = ({ score, sums }: Segmentation): number => score - sum(sums.map(([rows]) => priceOf(rows)));
  const isReal = (segmentation: Segmentation): boolean =>
    segmentation.sums.length === 1 || beatsWandering(features, segmenter.label(segmentation));
  return segmentations.toSorted((left, right) => worthOf(right) - worthOf(left)).find(isReal) ?? segmentations[0];
}
