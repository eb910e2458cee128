import * as Plot from '@observablehq/plot';
import { refinedBeliefs } from '../../../advice/refine';
import { hasValue } from '../../../models/data/observations';
import { evenlyChosen } from '../../../numerics/vectors';
import { type Dimension, isNumeric, levelCount, type Value, valueIn } from '../../../space/dimension';
import type { Estimate } from '../../../study/findings';
import type { SampleRow } from '../../page-data';
import { describeEstimate } from '../../text/recommendation';
import { LETTER_PX, numberAxis, stopsAxis, tick } from '../charts/axes';
import { Chart } from '../charts/chart';
import { limitMarks } from '../charts/goal-marks';
import { tooltip } from '../charts/tips';
import { ACCENT, BAD, CARD, INK, MUTED } from '../ui/colours';
import { button, Signal } from '../ui/controls';
import { block, card, element, note } from '../ui/dom';
import { tipOf } from '../ui/wording';
import { isMiss, STANDING_WORDS, type Standing } from '../view/goal';
import type { ModelView } from '../view/model-view';
import { describeSample, fewSettings } from '../view/sample-words';
import type { Slice } from '../view/slice';
import { growsByRatios, stopsThrough } from '../view/stops';

const FEW_PANELS = 12;
const MOST_STOPS = 20;
const MOST_SAMPLES = 200;
const LOGARITHMIC_RATIO = 10;

/** Of many dimensions, the less important are drawn only on request. */
export function effectsCards(view: ModelView): HTMLElement {
  const showsAll = new Signal(false);
  return view.byMetric([view.slice, showsAll], (metric) => effectsCard(view, metric, showsAll));
}

/** A panel for each dimension, all on one scale so that their slopes can be compared. */
function effectsCard(view: ModelView, metric: string, showsAll: Signal<boolean>): HTMLElement | false {
  const { slice } = view;
  const dimensions = view.dimensionsFor(metric);
  const panels = dimensions.slice(0, showsAll.value ? undefined : FEW_PANELS).map((dimension) => {
    const base = slice.value.having([dimension]);
    return { dimension, base, effect: base && effectOf(view, metric, base, dimension) };
  });
  const limits = view.goal?.limitsOn(metric) ?? [];
  const values = panels.flatMap(({ effect }) => (effect ? valuesIn(effect) : []));
  const y = numberAxis(undefined, [...values, ...limits.map(({ value }) => value)], LOGARITHMIC_RATIO);
  const drawn = panels.map(({ dimension, base, effect }) =>
    element(
      'figure',
      {},
      element('figcaption', {}, element('code', {}, dimension.name)),
      effect
        ? effectChart(view, metric, effect, y)
        : note(`It exists only when ${dimension.when}, and no sample had it.`),
      base && base !== slice.value && note(`Inactive above, so shown at ${fewSettings(base.configuration)}`),
      !isNumeric(dimension) &&
        levelCount(dimension) > MOST_STOPS &&
        note(`${MOST_STOPS} of its ${levelCount(dimension)} values`),
    ),
  );
  const hasMisses = panels.some(({ effect }) => effect?.stops.some(({ standing }) => isMiss(standing)));
  return (
    drawn.length > 0 &&
    card(
      `Each dimension's effect on ${metric}${y.type === 'log' ? ' (log scale)' : ''}`,
      block('panels', drawn),
      dimensions.length > FEW_PANELS &&
        block(
          'row',
          button(showsAll.value ? 'Show fewer' : 'Show all', () => showsAll.set(!showsAll.value)),
          !showsAll.value &&
            note(`These are the first ${FEW_PANELS} of ${dimensions.length} dimensions, by importance.`),
        ),
      note(
        'One dimension moves while the others stay as set above. Blue is the smoothed estimate with its 90% interval. Grey dots are samples, whatever their other settings.',
        hasMisses &&
          ` Shaded values are expected to ${view.goal?.hasRequirements ? 'miss a requirement of the goal, or to ' : ''}fail.`,
        view.tableRows && " Where the table has no row, the estimate is only the model's guess.",
      ),
    )
  );
}

function effectOf(view: ModelView, metric: string, base: Slice, dimension: Dimension): Effect {
  const current = base.values[dimension.name];
  const stops = stopsThrough(dimension, MOST_STOPS, current);
  const places = stops.map((at) => base.with(dimension, at));
  const configurations = places.map(({ configuration }) => configuration);
  const beliefs = refinedBeliefs(view, metric, configurations);
  const standings = view.goal?.hasRequirements
    ? view.goal.judge(configurations).map(({ standing }) => standing)
    : view.predictor.feasibility(configurations).map((chance) => (chance < 0.5 ? 'fails' : undefined));
  // The model's samples have drift taken out, as its curves have. They are in the order of the rows.
  const samples = evenlyChosen(
    view.model.samples.flatMap((sample, index) => (hasValue(sample, metric) ? { sample, index } : [])),
    MOST_SAMPLES,
  );
  return {
    dimension,
    current,
    stops: places.map((place, index) => ({
      at: stops[index],
      place,
      ...(place.brokenConstraints().length === 0 && { estimate: beliefs[index], standing: standings[index] }),
    })),
    measured: samples.flatMap(({ sample: { configuration, metrics }, index }) => {
      const at = valueIn(configuration, dimension.name);
      return at === undefined ? [] : [{ at, value: metrics[metric], row: view.study.rows[index] }];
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

interface Stop {
  readonly at: Value;
  readonly place: Slice;
  readonly estimate?: Estimate;
  readonly standing?: Standing;
}

/** How a metric changes along one dimension, with the others held. */
interface Effect {
  readonly dimension: Dimension;
  /** A stop that breaks a constraint has no estimate. */
  readonly stops: readonly Stop[];
  /** Where the what-if form has the dimension. */
  readonly current: Value;
  /** Samples, whatever their other dimensions. */
  readonly measured: readonly { readonly at: Value; readonly value: number; readonly row: SampleRow }[];
}

type Point = Partial<Estimate> & { readonly x: number };

/** What differs between a number's panel and a category's. */
interface Layout {
  readonly x: Plot.ScaleOptions;
  readonly marginBottom: number;
  readonly marks: readonly Plot.Markish[];
}

function effectChart(view: ModelView, metric: string, effect: Effect, y: Plot.ScaleOptions): Chart {
  const { dimension, stops, current, measured } = effect;
  const values = stops.map(({ at }) => at);
  const placeOf = (at: Value): number => (isNumeric(dimension) ? Number(at) : values.indexOf(at));
  const points = stops.map(({ at, estimate, place, standing }) => ({
    ...estimate,
    at,
    place,
    standing,
    x: placeOf(at),
    tip: tipOf(`${dimension.name}=${at}`, estimate && describeEstimate(estimate), standing && STANDING_WORDS[standing]),
  }));
  const samples = measured.filter(({ at }) => isNumeric(dimension) || values.includes(at));
  const sampled = { x: ({ at }: Stop) => placeOf(at), y: 'value' };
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
        Plot.rect(missesAmong(points, bottom.x), {
          x1: '0',
          x2: '1',
          fill: BAD,
          fillOpacity: 0.12,
          shapeRendering: 'crispEdges',
          ariaDescription: 'misses the goal',
        }),
        Plot.dot(samples, { ...sampled, r: 2, fill: MUTED, fillOpacity: 0.35, clip: true }),
        ...marks,
        limitMarks(view.goal?.limitsOn(metric) ?? [], 'y'),
        Plot.dot(
          points.filter(({ at }) => at === current),
          { ...CENTRE, r: 5, fill: INK, stroke: CARD },
        ),
        tooltip(samples, {
          ...sampled,
          maxRadius: 4,
          title: ({ row }) => describeSample(row, view.goal),
          choose: ({ row }) => view.trySample(row),
        }),
        tooltip(points, { ...CENTRE, title: 'tip', choose: ({ place }) => view.slice.set(place) }, 'x'),
      ],
    };
  });
}

/** For each stop that misses the goal, the stretch of the axis that is nearer to it than to any other. */
function missesAmong(
  points: readonly (Point & Pick<Stop, 'standing'>)[],
  { type, domain = [] }: Plot.ScaleOptions,
): number[][] {
  const [first, last] = domain;
  const between = (at: number): number =>
    type === 'log' ? Math.sqrt(points[at].x * points[at + 1].x) : (points[at].x + points[at + 1].x) / 2;
  return points.flatMap(({ standing }, at) =>
    isMiss(standing) ? [[at > 0 ? between(at - 1) : first, at + 1 < points.length ? between(at) : last]] : [],
  );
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
