import { fitModel } from '../../shared/models/fit-model';
import type { Model } from '../../shared/models/model';
import { Random } from '../../shared/numerics/random';
import { median } from '../../shared/numerics/statistics';
import { indexesBelow } from '../../shared/numerics/vectors';
import type { Sample } from '../../shared/study/sample';
import { DEFAULT_SAMPLER, DEFAULT_TOLERANCE, type Problem } from '../../shared/study/study';
import { formatPercent } from '../../shared/text/quantities';
import { compareModels } from '../../shared/verdicts/finished/compare';
import { markdownRow, markdownTable } from '../markdown';
import { replay } from './noise';
import { type PartInput, seedsUpTo } from './part';

const DESIGNS = [
  { configurations: 1, repeats: 20 },
  { configurations: 2, repeats: 10 },
  { configurations: 6, repeats: 3 },
  { configurations: 3, repeats: 1 },
  { configurations: 6, repeats: 1 },
  { configurations: 10, repeats: 1 },
  { configurations: 20, repeats: 1 },
];

type Design = (typeof DESIGNS)[number];

function studyOf({ configurations, repeats }: Design, noise: () => number): Model {
  const sizes = indexesBelow(configurations).map((index) => index + 1);
  const problem: Problem = {
    name: 'finished',
    space: { dimensions: [{ name: 'size', kind: 'numbers', values: sizes }], constraints: [] },
    metrics: [{ name: 'time', better: 'lower' }],
    budget: { deployments: configurations },
    seed: 1,
    sampler: DEFAULT_SAMPLER,
    include: [],
    parallel: 1,
  };
  const samples = new Random(1).shuffle(sizes).map((size): Sample => {
    const time = Array.from({ length: repeats }, () => (10 + size) * noise());
    const metrics = { time: median(time) };
    return { configuration: { size }, purpose: 'explore', round: 1, status: 'ok', metrics, repeats: { time } };
  });
  return fitModel(problem, samples);
}

/** The model of the same runs, each `factor` times as long. It is fitted to logarithms, so it needs no new fit. */
function slowed(model: Model, factor: number): Model {
  const { target, ...fit } = model.fits.time;
  const [centre, floor, ceiling] = [target.centre, target.floor, target.ceiling].map((log) => log + Math.log(factor));
  const samples = model.samples.map((sample) => ({
    ...sample,
    metrics: { time: factor * sample.metrics.time },
    repeats: { time: sample.repeats.time.map((time) => factor * time) },
  }));
  return { ...model, samples, fits: { time: { ...fit, target: { ...target, centre, floor, ceiling } } } };
}

/** `sonde compare`. The second study follows the first at once, or meets any other part of the recording. */
export function finished({ recordings, seeds = 200 }: PartInput): void {
  const header = ['No change: alarm', 'No change: same', 'Interval holds', '+6%: same', '+30%: worse', '+100%: worse'];
  console.log(markdownTable(['Noise', 'Second study', 'Configurations × repeats', ...header]));
  for (const recording of recordings) {
    for (const isAdjacent of [true, false]) {
      for (const design of DESIGNS) {
        const trials = seedsUpTo(seeds).map((seed) => {
          const noise = replay(recording, seed);
          const before = studyOf(design, noise);
          const after = studyOf(design, isAdjacent ? noise : replay(recording, -seed));
          return [1, 1 + 2 * DEFAULT_TOLERANCE, 1.3, 2].map(
            (factor) => compareModels(before, slowed(after, factor), DEFAULT_TOLERANCE).metrics.time,
          );
        });
        const shareOf = (holds: (trial: (typeof trials)[number]) => boolean): string =>
          formatPercent(trials.filter(holds).length / seeds);
        const cells = [
          shareOf(([none]) => none.differences.length > 0),
          shareOf(([none]) => none.verdict === 'same'),
          shareOf(([{ low = 1, high = -1 }]) => low <= 0 && high >= 0),
          shareOf(([, slight]) => slight.verdict === 'same'),
          shareOf(([, , slower]) => slower.verdict === 'worse'),
          shareOf(([, , , doubled]) => doubled.verdict === 'worse'),
        ];
        const size = `${design.configurations} × ${design.repeats}`;
        console.log(markdownRow([recording.name, isAdjacent ? 'at once' : 'any time', size, ...cells]));
      }
    }
  }
}
