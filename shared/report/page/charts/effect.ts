import * as Plot from '@observablehq/plot';
import type { Estimate } from '../../../models/model';
import { type Dimension, isNumeric, type Value } from '../../../space/dimension';
import { growsByRatios } from '../stops';
import { figure, interval, tipOf } from '../wording';
import { numberAxis, stopsAxis } from './axes';
import { Chart } from './chart';
import { ACCENT, CARD, INK, MUTED } from './colours';

const MARGIN_PX = 48;
/** Between ticks, as a part of the axis. */
const LEAST_GAP = 0.11;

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

export function effectChart(metric: string, effect: Effect, y: Plot.ScaleOptions): Chart {
  const { dimension, stops, current, measured } = effect;
  const values = stops.map(({ at }) => at);
  const placeOf = (at: Value): number => (isNumeric(dimension) ? Number(at) : values.indexOf(at));
  const points = stops.map(({ at, estimate }) => ({
    ...estimate,
    at,
    x: placeOf(at),
    tip: tipOf(`${dimension.name}=${at}`, estimate ? `${figure(estimate.value)} (90%: ${interval(estimate)})` : ''),
  }));
  const samples = measured.filter(({ at }) => isNumeric(dimension) || values.includes(at));
  const band = { x: 'x', y1: 'low', y2: 'high', clip: true };
  const centre = { x: 'x', y: 'value' };
  return new Chart(`The effect of ${dimension.name} on ${metric}`, (width) => {
    const bottom = isNumeric(dimension)
      ? numbersAlong(dimension, values as number[])
      : stopsAxis(undefined, values, width - MARGIN_PX);
    return {
      ...bottom,
      height: 170 + bottom.marginBottom,
      marginLeft: MARGIN_PX,
      marginRight: 8,
      marginTop: 8,
      y,
      marks: [
        Plot.dot(samples, { x: ({ at }) => placeOf(at), y: 'value', r: 2, fill: MUTED, fillOpacity: 0.35, clip: true }),
        isNumeric(dimension) && Plot.areaY(points, { ...band, fill: ACCENT, fillOpacity: 0.2 }),
        isNumeric(dimension) && Plot.line(points, { ...centre, stroke: ACCENT, strokeWidth: 2 }),
        !isNumeric(dimension) && Plot.ruleX(points, { ...band, stroke: ACCENT, strokeOpacity: 0.35, strokeWidth: 12 }),
        !isNumeric(dimension) && Plot.dot(points, { ...centre, r: 3.5, fill: ACCENT }),
        Plot.dot(
          points.filter(({ at }) => at === current),
          { ...centre, r: 5, fill: INK, stroke: CARD },
        ),
        Plot.tip(points, Plot.pointerX({ ...centre, title: 'tip' })),
      ].map((mark) => mark || null),
    };
  });
}

/** A few values are ticked as they are, unless they would run into each other. */
function numbersAlong(dimension: Dimension, values: readonly number[]): { x: Plot.ScaleOptions; marginBottom: number } {
  const axis = numberAxis(undefined, values, growsByRatios(dimension) ? 1 : Number.POSITIVE_INFINITY);
  const scale = Plot.scale({ x: { type: axis.type, domain: axis.domain, range: [0, 1] } });
  const isSpread = values.slice(1).every((value, index) => scale.apply(value) - scale.apply(values[index]) > LEAST_GAP);
  const ticks = isSpread ? values : axis.ticks;
  return { x: { ...axis, ticks, grid: false }, marginBottom: 24 };
}
