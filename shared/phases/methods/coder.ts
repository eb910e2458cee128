import { Random } from '../../numerics/random';
import type { LearningJob } from '../base/checkpoints';
import type { Coder, WindowCrbm } from '../base/model';
import { project } from '../base/projection';
import { blankLike, rollingMean, type Series, sideBySide } from '../base/series';
import { randomCrbm, windowsOf } from '../crbm/crbm';
import { CrbmMachine } from '../crbm/machine';
import { type CrbmTraining, trainingLoop } from '../crbm/train';

const BATCH_SIZE = 128;
/** A change well above this many deviations counts by its logarithm. */
const MOVEMENT_KNEE = 0.1;
/** These two bring movement to about the centre and the spread of a z-score. */
const MOVEMENT_CENTRE = 0.7;
const MOVEMENT_SCALE = 0.7;

/** How far each reading is from the one before. A run's first row repeats its second. */
export function movementOf(series: Series): Series {
  const { width, values } = series;
  const movement = blankLike(series, width);
  for (const { from, to } of series.runs) {
    for (let at = from * width; at < to * width; at++) {
      const other = at >= (from + 1) * width ? at - width : at + (to - from > 1 ? width : 0);
      movement.values[at] =
        MOVEMENT_SCALE * (Math.log1p(Math.abs(values[at] - values[other]) / MOVEMENT_KNEE) - MOVEMENT_CENTRE);
    }
  }
  return movement;
}

export function codeOf(series: Series, coder: WindowCrbm): Series {
  return { ...new CrbmMachine(coder.crbm, BATCH_SIZE).encode(windowsOf(series, coder)), runs: series.runs };
}

export function featuresOf(series: Series, coder: Coder | undefined): Series {
  if (!coder) return series;
  if (coder.kind === 'rhythm') {
    return sideBySide(series, rollingMean(project(codeOf(movementOf(series), coder), coder.projection), coder.reach));
  }
  const code = codeOf(series, coder);
  return coder.kind === 'bits' ? { ...code, values: code.values.map(Math.round) } : code;
}

export function featureCount(width: number, coder: Coder | undefined): number {
  if (!coder) return width;
  return coder.kind === 'rhythm' ? width + coder.projection.length : coder.crbm.weights[0].length;
}

/** A method's defaults for its CRBM. The user's `history`, `hidden` and `epochs` override them. */
export interface CrbmSettings extends CrbmTraining {
  readonly history: number;
  readonly hidden: number;
  readonly noise: number;
  readonly initialDeviation: number;
  readonly isAutoregressive: boolean;
  /** A window that ends at its row delays every boundary by half its length. */
  readonly isCentred: boolean;
}

export function trainWindowCrbm(series: Series, defaults: CrbmSettings, job: LearningJob): WindowCrbm {
  const { history = defaults.history, hidden = defaults.hidden, epochs = defaults.epochs, seed, checkpoints } = job;
  const windowing = { history, lead: defaults.isCentred ? Math.floor(history / 2) : 0, noise: defaults.noise };
  const { initialDeviation, isAutoregressive } = defaults;
  const shape = { context: history * series.width, visible: series.width, hidden, isAutoregressive };
  const initial = randomCrbm(shape, initialDeviation, new Random(seed, 'weights'));
  const { best } = checkpoints.run(trainingLoop(initial, windowsOf(series, windowing), { ...defaults, epochs }, seed));
  return { ...windowing, crbm: best };
}
