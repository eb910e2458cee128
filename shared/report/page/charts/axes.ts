import type { PlotOptions, ScaleOptions } from '@observablehq/plot';
import { extent } from '../../../numerics/statistics';
import { indexesBelow } from '../../../numerics/vectors';
import type { Value } from '../../../space/dimension';
import { shorten, shortenApart } from '../ui/wording';

/** A generous width for one letter of a chart's text. */
export const LETTER_PX = 7;
const LONGEST_LABEL = 40;
const LOGARITHMIC_RATIO = 30;
const LONGEST_TILTED_TICK = 16;
const TIME_UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
] as const;

/** Short, but with enough digits to tell neighbouring ticks apart. */
export function tick(value: Value): string {
  if (typeof value !== 'number') return String(value);
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return Number(value.toPrecision(3)).toExponential();
  const notation = size >= 1e5 ? 'compact' : 'standard';
  return (value + 0).toLocaleString('en-US', { notation, maximumSignificantDigits: size >= 1e5 ? 4 : 6 });
}

/** A value to write on a chart. */
export function rounded(value: number): string {
  return tick(Number(value.toPrecision(3)));
}

export function axisLabel(name: string): string {
  return shorten(name, LONGEST_LABEL);
}

export function isLogarithmic(values: readonly number[], leastRatio: number): boolean {
  const [low, high] = extent(values);
  return low > 0 && high / low >= leastRatio;
}

/**
 * An axis that holds all the values with a little room, by their logarithms when they are positive and span the
 * ratio.
 */
export function numberAxis(
  name: string | undefined,
  values: readonly number[],
  logarithmicRatio = LOGARITHMIC_RATIO,
): ScaleOptions & { domain: number[] } {
  const finite = values.filter(Number.isFinite);
  const [low, high] = finite.length > 0 ? extent(finite) : [0, 1];
  const label = name === undefined ? null : axisLabel(name);
  const common = { tickFormat: tick, tickSize: 0, tickPadding: 6, labelArrow: false, grid: true, ticks: 5 };
  if (isLogarithmic(finite, logarithmicRatio)) {
    const room = (high / low) ** 0.04;
    const domain = [low / room, high * room];
    return { ...common, type: 'log', label: label && `${label} (log scale)`, domain, ticks: logTicks(domain) };
  }
  const room = 0.05 * (high - low || Math.abs(high) || 1);
  return { ...common, type: 'linear', label, domain: [low < 0 ? low - room : Math.max(0, low - room), high + room] };
}

function logTicks([low, high]: readonly number[]): number[] {
  const first = Math.floor(Math.log10(low));
  const decades = Math.ceil(Math.log10(high)) - first + 1;
  const stride = Math.ceil(decades / 7);
  const multiples = high / low > 2000 ? [1] : high / low > 100 ? [1, 3] : [1, 2, 5];
  return indexesBelow(Math.ceil(decades / stride))
    .flatMap((step) => multiples.map((multiple) => Number(`${multiple}e${first + step * stride}`)))
    .filter((value) => value >= low && value <= high);
}

/** The margin that labels need beside a chart, and the labels cut to fit it. */
export function sideLabels(labels: readonly string[], mostPx: number): { marginPx: number; labels: string[] } {
  const cut = shortenApart(labels, mostPx / LETTER_PX);
  return { marginPx: 12 + LETTER_PX * Math.max(1, ...cut.map(({ length }) => length)), labels: cut };
}

/** An axis on which item i lies at i. Items are placed by index, so equal or odd labels can do no harm. */
export function indexAxis(name: string | undefined, labels: readonly string[], stride = 1): ScaleOptions {
  return {
    type: 'linear',
    domain: [-0.5, labels.length - 0.5],
    label: name === undefined ? null : axisLabel(name),
    labelArrow: false,
    ticks: indexesBelow(labels.length).filter((index) => index % stride === 0),
    tickFormat: (index: number) => labels[index],
    tickSize: 0,
    tickPadding: 6,
  };
}

/** The left side of a chart that has a row for each name, from the top down. */
export function rowsAxis(names: readonly string[], mostPx: number): { y: ScaleOptions; marginLeft: number } {
  const { labels, marginPx } = sideLabels(names, mostPx);
  return { y: { ...indexAxis(undefined, labels), reverse: true }, marginLeft: marginPx };
}

/** A chart of one bar for each name, with room on the right for their values. */
export function barRows(names: readonly string[], rowPx: number, labelsPx: number, valuesPx: number): PlotOptions {
  return { height: rowPx * names.length, margin: 0, ...rowsAxis(names, labelsPx), marginRight: valuesPx };
}

/** A dimension's stops along the bottom of a chart. Where they do not fit, numbers are thinned and names tilted. */
export function stopsAxis(
  name: string | undefined,
  stops: readonly Value[],
  widthPx: number,
): { x: ScaleOptions; marginBottom: number } {
  const labels = stops.map(tick);
  const longest = Math.max(...labels.map(({ length }) => length));
  const crowding = (LETTER_PX * (longest + 1) * stops.length) / widthPx;
  const labelPx = name === undefined ? 0 : 20;
  if (crowding <= 1 || stops.every((stop) => typeof stop === 'number')) {
    return {
      x: { ...indexAxis(name, labels, Math.ceil(crowding)), labelAnchor: 'center' },
      marginBottom: 24 + labelPx,
    };
  }
  const tilted = shortenApart(labels, LONGEST_TILTED_TICK);
  return {
    x: { ...indexAxis(name, tilted), tickRotate: stops.length * 18 > widthPx ? -90 : -45, labelAnchor: 'center' },
    marginBottom: 16 + labelPx + 6 * Math.min(longest, LONGEST_TILTED_TICK),
  };
}

/** Elapsed time from zero, ticked in the largest unit of which it has a few. */
export function timeAxis(endSeconds: number, widthPx: number, countsRows = false): ScaleOptions {
  const domain = [0, endSeconds || 1];
  const longest = countsRows ? undefined : TIME_UNITS.find(([, length]) => endSeconds >= 3 * length);
  const [unit, seconds] = longest ?? [countsRows ? 'rows' : 's', 1];
  const least = domain[1] / seconds / Math.max(2, widthPx / 110);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = seconds * decade * ([1, 2, 5].find((multiple) => multiple * decade >= least) ?? 10);
  const ticks = indexesBelow(Math.floor(domain[1] / step) + 1).map((index) => index * step);
  return {
    type: 'linear',
    domain,
    label: null,
    tickSize: 0,
    tickPadding: 8,
    ticks,
    tickFormat: (at) => `${tick(at / seconds)} ${unit}`,
  };
}
