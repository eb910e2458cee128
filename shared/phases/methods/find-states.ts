import type { PhaseMethod } from '../../study/phases';
import type { LearningJob } from '../base/checkpoints';
import type { Coder, Labeller, PhaseModel } from '../base/model';
import { slowDirections } from '../base/projection';
import { rollingMean, type Series } from '../base/series';
import { fitEncoding } from '../readings/encoding';
import type { Readings } from '../readings/readings';
import { trainingSample } from '../readings/sample';
import { findTemperedHmm } from '../tempered/search';
import { crbmKMeans, paper, plainHmm, plainKMeans } from './baselines';
import { type CrbmSettings, codeOf, featuresOf, movementOf, trainWindowCrbm } from './coder';
import { labelSeries } from './labeller';

export const DEFAULT_METHOD: PhaseMethod = 'crbm-hmm';

const METHODS: Readonly<Record<PhaseMethod, (series: Series, job: LearningJob) => Labeller>> = {
  'crbm-hmm': crbmHmm,
  paper,
  'crbm-kmeans': crbmKMeans,
  kmeans: plainKMeans,
  hmm: plainHmm,
};

/** `states` has the state of each row. States have no names yet, and their order is arbitrary. */
export function findStates(
  readings: Readings,
  job: LearningJob,
): Pick<PhaseModel, 'encoding' | 'labeller'> & { states: Int32Array } {
  const { encoding, series } = fitEncoding(readings);
  const labeller = METHODS[job.method ?? DEFAULT_METHOD](trainingSample(series), job);
  return { encoding, labeller, states: labelSeries(series, labeller) };
}

/**
 * These settings, and the constants below, were tuned with `npm run bench:phases`. There are no autoregressive
 * weights, which would explain the data first and leave the hidden units nothing to learn.
 */
const MOVEMENT_CRBM: CrbmSettings = {
  history: 8,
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
};

const RHYTHM_COLUMNS = 3;
const RHYTHM_REACH = 2;
/** The readings have a deviation of 1. At this scale a faint rhythm falls under the variance floor, and is ignored. */
const RHYTHM_SCALE = 0.5;
/** This is longer than the default window, so that two rows do not seem alike only because their windows overlap. */
const PERSISTENCE_ROWS = 10;

/**
 * The readings say how much is used, and the HMM sees them as they are. The CRBM is shown only how they move, so that
 * its code adds what they lack: the rhythm, which tells apart phases of equal means.
 */
function crbmHmm(series: Series, job: LearningJob): Labeller {
  const movement = movementOf(series);
  const trained = trainWindowCrbm(movement, MOVEMENT_CRBM, job);
  const code = rollingMean(codeOf(movement, trained), RHYTHM_REACH);
  const directions = slowDirections(code, RHYTHM_COLUMNS, PERSISTENCE_ROWS);
  const projection = directions.map((factors) => factors.map((factor) => RHYTHM_SCALE * factor));
  const coder: Coder = { ...trained, kind: 'rhythm', reach: RHYTHM_REACH, projection };
  return { coder, hmm: findTemperedHmm(featuresOf(series, coder), series.width, job) };
}
