import { persistentDirections } from '../projection';
import { rollingMean, type Series } from '../series';
import { findTemperedHmm } from '../tempered/search';
import { type Coder, codeOf, featuresOf } from './features';
import type { Labeller } from './labeller';
import { type Job, trainWindowCrbm } from './recipe';

export function crbmHmm(series: Series, job: Job): Labeller {
  const trained = trainWindowCrbm(
    series,
    {
      history: 10,
      hidden: 32,
      noise: 0.5,
      initialDeviation: 0.01,
      isAutoregressive: false,
      isCentred: true,
      rate: 0.005,
      momentum: 0.9,
      gibbsSteps: 1,
      batchSize: 32,
      epochs: 40,
      patience: 5,
      judgeBy: 'reconstruct',
    },
    job,
  );
  const reach = 3;
  const projection = persistentDirections(rollingMean(codeOf(series, trained), reach), 2, 1);
  const coder: Coder = { ...trained, kind: 'rhythm', reach, projection };
  return { coder, hmm: findTemperedHmm(featuresOf(series, coder), series.width, job) };
}
