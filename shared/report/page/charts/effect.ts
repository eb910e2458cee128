import * as Plot from '@observablehq/plot';
import { type Dimension, isNumeric, type Value } from '../../../space/dimension';
import type { Estimate } from '../../../study/findings';
import { describeEstimate } from '../../text/recommendation';
import { ACCENT, CARD, INK, MUTED } from '../ui/colours';
import { tipOf } from '../ui/wording';
import { growsByRatios } from '../view/stops';
import { LETTER_PX, numberAxis, stopsAxis, tick } from './axes';
import { Chart, tooltip } from './chart';

const MARGIN_PX = 48;
const BAND = { x: 'x', y1: 'low', y2: 'high', clip: true };
const CENTRE = { x: 'x', y: 'value' };

/** How a metric changes along one dimension, with the others held. */
export interface Effect {
  readonly dimension: Dimension;
  /** A stop that breaks a constraint has no estimate. */
  readonly stops: readonly { readonly at: Value; readonly estimate?: Estimate }[];
  /** Where the what-if form has the dimension. */
  readonly current: Value;
  /** Samples, whatever their other dimensions. */
  readonly measured: readonly { readonly at: Value; readonly value: number }[];
}

type Point = Partial<Estimate> & { readonly at: Value; readonly x: number };

/** What differs between a number's panel and a category's. */
interface Layout {
  readonly x: Plot.ScaleOptions;
  readonly marginBottom: number;
  readonly marks: readonly Plot.Markish[];
}

export function effectChart(metric: string, effect: Effect, y: Plot.ScaleOptions): Chart {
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
      : bars(points, plotPx);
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

function bars(points: readonly Point[], widthPx: number): Layout {
  const marks = [
    Plot.ruleX(points, { ...BAND, stroke: ACCENT, strokeOpacity: 0.35, strokeWidth: 12 }),
    Plot.dot(points, { ...CENTRE, r: 3.5, fill: ACCENT }),
  ];
  return {
    ...stopsAxis(
      undefined,
      points.map(({ at }) => at),
      widthPx,
    ),
    marks,
  };
}
