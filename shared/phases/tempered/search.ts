import { Random } from '../../numerics/random';
import { baumWelch } from '../hmm/baum-welch';
import type { Hmm } from '../hmm/hmm';
import type { Journal } from '../journal';
import { rowCountOf, type Series, visitsOf } from '../series';
import { steady } from '../steady';
import { type Partition, Segmenter } from './segmenter';
import { initialTempering, measureTempering, type Tempering, temperedEmissions } from './tempering';
import { beatsWandering } from './wandering';

export interface Search {
  readonly phases?: number;
  readonly seed: number;
  readonly journal: Journal;
}

export function findTemperedHmm(series: Series, readingColumns: number, { phases, seed, journal }: Search): Hmm {
  const mostStates = Math.max(14, (phases ?? 0) + 4);
  const segmenterOf = (tempering: Tempering, switchCost = 6): Segmenter =>
    new Segmenter(series, temperedEmissions(tempering, readingColumns), {
      temperature: tempering.temperature,
      switchCost,
      mostStates,
    });
  let tempering = initialTempering(series.width);
  for (let round = 0; round < 5; round++) {
    const segmenter = segmenterOf(tempering, 6);
    const { sums } = segmenter.start(8, new Random(seed, 'tempering', round));
    tempering = measureTempering(series, visitsOf(segmenter.label(segmenter.hmmOf(sums)), series.runs), readingColumns);
  }
  let segmenter!: Segmenter;
  let best: Partition[] = [];
  for (let attempt = 0; attempt < 4; attempt++) {
    segmenter = segmenterOf(tempering, 6 / 2 ** attempt);
    best = journal.run<Partition[]>({
      name: `starts ${attempt}`,
      stage: 'phases',
      steps: 8,
      start: () => [],
      step: (found, index) => {
        const all = [...found, segmenter.start(mostStates, new Random(seed, 'start', index))];
        for (let last = all[all.length - 1]; last.sums.length > 1; all.push(last)) last = segmenter.merge(last);
        all.sort((left, right) => left.sums.length - right.sums.length || right.score - left.score);
        return all.filter((partition, at) => partition.sums.length !== all[at - 1]?.sums.length);
      },
    });
    if (best.some(({ sums }) => sums.length >= (phases ?? 1))) break;
  }
  const n = rowCountOf(series) / tempering.temperature;
  const price = (((readingColumns * (readingColumns + 3)) / 2) * Math.log(Math.max(n, 2)) * 1) / 8 + 0.06 * n;
  const worth = ({ score, sums }: Partition): number => score - price * sums.length;
  let chosen = phases
    ? (best.findLast(({ sums }) => sums.length <= phases) ?? best[0])
    : best.reduce((a, b) => (worth(b) > worth(a) ? b : a));
  if (!phases && !beatsWandering(series, steady(segmenter.label(segmenter.hmmOf(chosen.sums)), series.runs)))
    chosen = best[0];
  const hmm = segmenter.hmmOf(chosen.sums);
  return { ...hmm, coefficients: baumWelch(hmm, segmenter.emissions, segmenter.observations, 1).hmm.coefficients };
}
