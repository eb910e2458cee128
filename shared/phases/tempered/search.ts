import { Random } from '../../numerics/random';
import type { Hmm } from '../hmm/hmm';
import type { Job } from '../methods/recipe';
import { type Series, visitsOf } from '../series';
import { chooseCount } from './count';
import { type Partition, Segmenter } from './segmenter';
import { initialTempering, measureTempering, type Tempering } from './tempering';

const TEMPERING_ROUNDS = 5;
const SETTLED_ROUNDS = 3;
const TEMPERING_STATES = 10;
/** Lower than the search's, so that no visit spans two phases and makes the readings seem slower than they are. */
const TEMPERING_SWITCH_COST = 6;
/** The later ones are tried only when the first leaves fewer states than were asked for. */
const SWITCH_COSTS = [8, 4, 2, 1];
const STARTS = 8;
const FEWEST_STARTING_STATES = 14;
const SPARE_STATES = 4;

/** The first `readingCount` columns are readings, and any others are derived from them. */
export function findTemperedHmm(features: Series, readingCount: number, job: Job): Hmm {
  const { phases } = job;
  const tempering = settleTempering(features, readingCount, job);
  const mostStates = Math.max(FEWEST_STARTING_STATES, (phases ?? 0) + SPARE_STATES);
  for (let attempt = 0; ; attempt++) {
    const segmenter = new Segmenter(features, tempering, SWITCH_COSTS[attempt], mostStates);
    const partitions = bestOfEachSize(segmenter, attempt, job);
    if (phases === undefined) return segmenter.finish(chooseCount(partitions, segmenter, features, tempering));
    const nearest = partitions.findLast(({ sums }) => sums.length <= phases) ?? partitions[0];
    if (nearest.sums.length === phases || attempt === SWITCH_COSTS.length - 1) return segmenter.finish(nearest);
  }
}

/**
 * The visits depend on the tempering, and it is measured within the visits, so the two are found in rounds. An unlucky
 * round leaves two phases in one visit, which can only raise the temperature: the lowest of the last few is kept.
 */
function settleTempering(features: Series, readingCount: number, { journal, seed }: Job): Tempering {
  const rounds = journal.run<Tempering[]>({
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
function bestOfEachSize(segmenter: Segmenter, attempt: number, { journal, seed }: Job): Partition[] {
  return journal.run<Partition[]>({
    name: `starts ${attempt}`,
    stage: 'phases',
    steps: STARTS,
    progress: { before: TEMPERING_ROUNDS + attempt * STARTS, total: TEMPERING_ROUNDS + (attempt + 1) * STARTS },
    start: () => [],
    step: (found, index) => {
      const all = [
        ...found,
        index === 0 ? segmenter.startFromSlices() : segmenter.start(new Random(seed, 'start', index)),
      ];
      while (all[all.length - 1].sums.length > 1) all.push(segmenter.merge(all[all.length - 1]));
      all.sort((left, right) => left.sums.length - right.sums.length || right.score - left.score);
      return all.filter((partition, at) => partition.sums.length !== all[at - 1]?.sums.length);
    },
  });
}
