import { hasValue } from '../../../models/data/observations';
import { evenlyChosen } from '../../../numerics/vectors';
import { type Dimension, describeConfiguration, isNumeric, levelCount, valueIn } from '../../../space/dimension';
import { numberAxis } from '../charts/axes';
import { type Effect, effectChart } from '../charts/effect';
import { block, card, element, note } from '../ui/dom';
import type { ModelView } from '../view/model-view';
import type { Slice } from '../view/slice';
import { stopsThrough } from '../view/stops';

const MOST_STOPS = 20;
const MOST_SAMPLES = 200;
const LOGARITHMIC_RATIO = 10;

/** A panel for each dimension, all on one scale so that their slopes can be compared. */
export function effectsCard(view: ModelView): HTMLElement | false {
  const { dimensions, slice, metric } = view;
  const panels = dimensions.map((dimension) => {
    const base = slice.value.having([dimension]);
    return { dimension, base, effect: base && effectOf(view, base, dimension) };
  });
  const values = panels.flatMap(({ effect }) => (effect ? valuesIn(effect) : []));
  const y = numberAxis(undefined, values, LOGARITHMIC_RATIO);
  const drawn = panels.map(({ dimension, base, effect }) =>
    element(
      'figure',
      {},
      element('figcaption', {}, element('code', { class: 'clipped', title: dimension.name }, dimension.name)),
      effect
        ? effectChart(metric.value, effect, y)
        : note(`It exists only when ${dimension.when}, and no sample had it.`),
      base && base !== slice.value && note(`Inactive above, so shown at ${describeConfiguration(base.configuration)}`),
      !isNumeric(dimension) &&
        levelCount(dimension) > MOST_STOPS &&
        note(`${MOST_STOPS} of its ${levelCount(dimension)} values`),
    ),
  );
  return (
    drawn.length > 0 &&
    card(
      `Each dimension's effect on ${metric.value}${y.type === 'log' ? ' (log scale)' : ''}`,
      block('panels', drawn),
      note(
        'One dimension moves while the others stay as set above. Blue is the smoothed estimate with its 90% interval. Grey dots are samples, whatever their other settings.',
      ),
    )
  );
}

function effectOf({ model, predictor, metric }: ModelView, base: Slice, dimension: Dimension): Effect {
  const current = base.values[dimension.name];
  const stops = stopsThrough(dimension, MOST_STOPS, current);
  const places = stops.map((at) => base.with(dimension, at));
  const beliefs = predictor.believe(
    metric.value,
    places.map(({ configuration }) => configuration),
  );
  const samples = evenlyChosen(
    model.samples.filter((sample) => hasValue(sample, metric.value)),
    MOST_SAMPLES,
  );
  return {
    dimension,
    current,
    stops: stops.map((at, index) => ({
      at,
      estimate: places[index].brokenConstraints().length > 0 ? undefined : beliefs[index],
    })),
    measured: samples.flatMap(({ configuration, metrics }) => {
      const at = valueIn(configuration, dimension.name);
      return at === undefined ? [] : [{ at, value: metrics[metric.value] }];
    }),
  };
}

/** What the shared scale must hold. An interval far from any sample may run off it, or it would flatten every curve. */
function valuesIn({ stops, current, measured }: Effect): number[] {
  const estimates = stops.flatMap(({ at, estimate }) => {
    if (!estimate) return [];
    return at === current ? [estimate.low, estimate.high] : [estimate.value];
  });
  return [...estimates, ...measured.map(({ value }) => value)];
}
