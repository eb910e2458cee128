import type { Predictor } from '../../../models/model';
import { predictorOf } from '../../../models/predictor';
import type { Dimension } from '../../../space/dimension';
import type { PhasesData } from '../../page-data';
import { phaseTimesChart } from '../charts/phase-times';
import { choice, live, Signal } from '../ui/controls';
import { block, type Content, card, list, note } from '../ui/dom';
import { heldSettings, phaseLegend } from '../ui/parts';
import type { ModelView } from '../view/model-view';
import type { Slice } from '../view/slice';
import { stopsOf } from '../view/stops';

const MOST_BARS = 12;

/** It opens on the dimension of the first effect that was found. */
export function phaseTimesCard(
  { result: { phases, effects }, times }: PhasesData,
  { dimensions, slice }: ModelView,
): Content {
  if (!times || dimensions.length === 0) return undefined;
  const predictor = predictorOf(times);
  const names = phases.map(({ name }) => name);
  const chosen = new Signal(dimensions.find(({ name }) => name === effects[0]?.dimension) ?? dimensions[0]);
  return card(
    'Phase time against configuration',
    effects.length > 0 && list(effects.map(({ text }) => text)),
    block(
      'row',
      choice('Against', dimensions, chosen, ({ name }) => name),
      phaseLegend(phases),
    ),
    live([chosen, slice], () => timesAlong(chosen.value, slice.value, predictor, names)),
  );
}

function timesAlong(dimension: Dimension, slice: Slice, predictor: Predictor, phases: readonly string[]): Content {
  const base = slice.having([dimension]);
  const places = stopsOf(dimension, MOST_BARS)
    .flatMap((at) => base?.with(dimension, at) ?? [])
    .filter((place) => place.brokenConstraints().length === 0);
  if (!base || places.length === 0)
    return note('It makes no valid configuration with the others as they are set under "What if".');
  const configurations = places.map(({ configuration }) => configuration);
  const byPhase = phases.map((phase) => predictor.smoothed(phase, configurations));
  const stops = places.map(({ values }, stop) => ({
    at: values[dimension.name],
    seconds: byPhase.map((seconds) => seconds[stop]),
  }));
  return [
    phaseTimesChart({ dimension, phases, stops }),
    note('Predicted time of one replica. ', heldSettings(base.configuration, [dimension])),
  ];
}
