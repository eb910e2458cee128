import * as Plot from '@observablehq/plot';
import type { Predictor } from '../../../models/model';
import { predictorOf } from '../../../models/predictor';
import { sum } from '../../../numerics/statistics';
import type { Dimension, Value } from '../../../space/dimension';
import { formatSeconds } from '../../../text/quantities';
import type { PhasesData } from '../../page-data';
import { numberAxis, stopsAxis } from '../charts/axes';
import { Chart } from '../charts/chart';
import { tooltip } from '../charts/tips';
import { BLACK, CARD, phaseColour, phaseKey } from '../ui/colours';
import { choice, live, nameOf, Signal } from '../ui/controls';
import { block, type Content, card, list, note } from '../ui/dom';
import { heldSettings, phaseLegend } from '../ui/parts';
import { tipOf } from '../ui/wording';
import type { ModelView } from '../view/model-view';
import type { Slice } from '../view/slice';
import { stopsOf } from '../view/stops';

const MOST_BARS = 12;

/** It opens on the dimension of the first effect that was found. */
export function phaseTimesCard({ result: { phases, effects }, times }: PhasesData, view: ModelView): Content {
  const { slice } = view;
  const dimensions = view.dimensionsFor(view.metric.value);
  if (!times || dimensions.length === 0) return undefined;
  const predictor = predictorOf(times);
  const names = phases.map(({ name }) => name);
  const chosen = new Signal(dimensions.find(({ name }) => name === effects[0]?.dimension) ?? dimensions[0]);
  return card(
    'Phase time against configuration',
    effects.length > 0 && list(effects.map(({ text }) => text)),
    block('row', choice('Against', dimensions, chosen, nameOf), phaseLegend(phases)),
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
  const stops = places.map(({ values }) => values[dimension.name]);
  const times = stops.map((_, stop) => byPhase.map((seconds) => seconds[stop]));
  return [
    phaseTimesChart(dimension, stops, phases, times),
    note('Predicted time of one replica. ', heldSettings(base.configuration, [dimension])),
  ];
}

const MARGIN_PX = 52;
/** A bar's part carries its key when it is at least this share of the tallest bar. */
const LEAST_KEYED_SHARE = 0.07;

/** `times` has, for each stop, the seconds in each phase. */
function phaseTimesChart(
  dimension: Dimension,
  stops: readonly Value[],
  phases: readonly string[],
  times: number[][],
): Chart {
  const parts = times.flatMap((seconds, x) =>
    seconds.map((own, phase) => {
      const y1 = sum(seconds.slice(0, phase));
      const tip = tipOf(
        `${dimension.name}=${stops[x]}`,
        `${phases[phase]}: ${formatSeconds(own)} of ${formatSeconds(sum(seconds))}`,
      );
      return { x, y: y1 + own / 2, x1: x - 0.36, x2: x + 0.36, y1, y2: y1 + own, phase, tip };
    }),
  );
  const tallest = Math.max(0, ...parts.map(({ y2 }) => y2));
  const keyed = parts.filter(({ y1, y2 }) => y2 - y1 >= LEAST_KEYED_SHARE * tallest);
  return new Chart(`Time in each phase against ${dimension.name}`, (width) => {
    const bottom = stopsAxis(dimension.name, stops, width - MARGIN_PX);
    return {
      ...bottom,
      height: 260 + bottom.marginBottom,
      marginLeft: MARGIN_PX,
      marginTop: 26,
      y: numberAxis('seconds', [0, tallest]),
      color: { type: 'identity' },
      marks: [
        Plot.rect(parts, {
          x1: 'x1',
          x2: 'x2',
          y1: 'y1',
          y2: 'y2',
          fill: ({ phase }) => phaseColour(phase),
          stroke: CARD,
        }),
        Plot.text(keyed, { x: 'x', y: 'y', text: ({ phase }) => phaseKey(phase), fill: BLACK }),
        tooltip(parts, { x: 'x', y: 'y', maxRadius: 200, title: 'tip' }),
      ],
    };
  });
}
