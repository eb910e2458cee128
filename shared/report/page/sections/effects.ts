import * as Plot from '@observablehq/plot';
import { refinedBeliefs } from '../../../advice/refine';
import { hasValue } from '../../../models/data/observations';
import { evenlyChosen } from '../../../numerics/vectors';
import {
  type Dimension,
  describeConfiguration,
  isNumeric,
  levelCount,
  type Value,
  valueIn,
} from '../../../space/dimension';
import type { Estimate } from '../../../study/findings';
import { describeEstimate } from '../../text/recommendation';
import { LETTER_PX, numberAxis, stopsAxis, tick } from '../charts/axes';
import { Chart, tooltip } from '../charts/chart';
import { ACCENT, CARD, INK, MUTED } from '../ui/colours';
import { block, card, element, note } from '../ui/dom';
import { tipOf } from '../ui/wording';
import type { ModelView } from '../view/model-view';
import type { Slice } from '../view/slice';
import { growsByRatios, stopsThrough } from '../view/stops';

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
        view.tableRows && " Where the table has no row, the estimate is only the model's guess.",
      ),
    )
  );
}

function effectOf(view: ModelView, base: Slice, dimension: Dimension): Effect {
  const { model, metric } = view;
  const current = base.values[dimension.name];
  const stops = stopsThrough(dimension, MOST_STOPS, current);
  const places = stops.map((at) => base.with(dimension, at));
  const beliefs = refinedBeliefs(
    view,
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

const MARGIN_PX = 48;
const BAND = { x: 'x', y1: 'low', y2: 'high', clip: true };
const CENTRE = { x: 'x', y: 'value' };

/** How a metric changes along one dimension, with the others held. */
interface Effect {
  readonly dimension: Dimension;
  /** A stop that breaks a constraint has no estimate. */
  readonly stops: readonly { readonly at: Value; readonly estimate?: Estimate }[];
  /** Where the what-if form has the dimension. */
  readonly current: Value;
  /** Samples, whatever their other dimensions. */
  readonly measured: readonly { readonly at: Value; readonly value: number }[];
}

type Point = Partial<Estimate> & { readonly x: number };

/** What differs between a number's panel and a category's. */
interface Layout {
  readonly x: Plot.ScaleOptions;
  readonly marginBottom: number;
  readonly marks: readonly Plot.Markish[];
}

function effectChart(metric: string, effect: Effect, y: Plot.ScaleOptions): Chart {
  const { dimension, stops, current, measured } = effect;
  const values = stops.map(({ at }) => at);
  const placeOf = (at: Value): number => (isNumeric(dimension) ? Number(at) : values.indexOf(at));
  const points = stops.map(({ at, estimate }) => ({
    ...estimate,
    at,
    x: placeOf(at),
    tip: tipOf(`${dimension.name}=${at}`, estimate && describeEstimate(estimate)),
  }));
  const samples = measured.filter(({ at }) => isNumeric(dimension) || values.includes(at));
  return new Chart(`The effect of ${dimension.name} on ${metric}`, (width) => {
    const plotPx = width - MARGIN_PX;
    const { marks, ...bottom } = isNumeric(dimension)
      ? curve(points, plotPx, growsByRatios(dimension))
      : bars(points, values, plotPx);
    return {
      ...bottom,
      height: 170 + bottom.marginBottom,
      marginLeft: MARGIN_PX,
      marginRight: 8,
      marginTop: 8,
      y,
      marks: [
        Plot.dot(samples, { x: ({ at }) => placeOf(at), y: 'value', r: 2, fill: MUTED, fillOpacity: 0.35, clip: true }),
        ...marks,
        Plot.dot(
          points.filter(({ at }) => at === current),
          { ...CENTRE, r: 5, fill: INK, stroke: CARD },
        ),
        tooltip(points, { ...CENTRE, title: 'tip' }, 'x'),
      ],
    };
  });
}

/** The values themselves are the ticks, unless they would run into each other. */
function curve(points: readonly Point[], widthPx: number, isLogarithmic: boolean): Layout {
  const values = points.map(({ x }) => x);
  const axis = numberAxis(undefined, values, isLogarithmic ? 1 : Number.POSITIVE_INFINITY);
  const { apply } = Plot.scale({ x: { type: axis.type, domain: axis.domain, range: [0, widthPx] } });
  const fits = (value: number, index: number): boolean =>
    apply(value) - apply(values[index]) > LETTER_PX * (tick(value).length + 1);
  const ticks = values.slice(1).every(fits) ? values : axis.ticks;
  const marks = [
    // Plot's own logarithmic axis leaves some ticks, such as 64, without a label.
    Plot.axisX({ ticks, text: tick, tickSize: 0, tickPadding: 6, label: null }),
    Plot.areaY(points, { ...BAND, fill: ACCENT, fillOpacity: 0.2 }),
    Plot.line(points, { ...CENTRE, stroke: ACCENT, strokeWidth: 2 }),
  ];
  return { x: { ...axis, grid: false }, marginBottom: 24, marks };
}

function bars(points: readonly Point[], stops: readonly Value[], widthPx: number): Layout {
  const marks = [
    Plot.ruleX(points, { ...BAND, stroke: ACCENT, strokeOpacity: 0.35, strokeWidth: 12 }),
    Plot.dot(points, { ...CENTRE, r: 3.5, fill: ACCENT }),
  ];
  return { ...stopsAxis(undefined, stops, widthPx), marks };
}
