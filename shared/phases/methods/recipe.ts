import { Random } from '../../numerics/random';
import type { PhaseSettings } from '../../study/phases';
import { randomCrbm } from '../crbm/crbm';
import { type Training, trainingLoop } from '../crbm/train';
import { windowsOf } from '../crbm/windows';
import type { Journal } from '../journal';
import type { Series } from '../series';
import type { WindowCrbm } from './features';

/** What a method works from, besides the series. */
export interface Job extends PhaseSettings {
  readonly seed: number;
  readonly journal: Journal;
}

/** A method's defaults for its CRBM. The user's `history`, `hidden` and `epochs` come first. */
export interface Recipe extends Training {
  readonly history: number;
  readonly hidden: number;
  readonly noise: number;
  readonly initialDeviation: number;
  readonly isAutoregressive: boolean;
  /** A window that ends at its row delays every boundary by half its length. */
  readonly isCentred: boolean;
}

export function trainWindowCrbm(series: Series, recipe: Recipe, job: Job): WindowCrbm {
  const { history = recipe.history, hidden = recipe.hidden, epochs = recipe.epochs, seed, journal } = job;
  const windowing = { history, lead: recipe.isCentred ? Math.floor(history / 2) : 0, noise: recipe.noise };
  const shape = {
    context: history * series.width,
    visible: series.width,
    hidden,
    isAutoregressive: recipe.isAutoregressive,
  };
  const initial = randomCrbm(shape, recipe.initialDeviation, new Random(seed, 'weights'));
  const { best } = journal.run(trainingLoop(initial, windowsOf(series, windowing), { ...recipe, epochs }, seed));
  return { ...windowing, crbm: best };
}
