import * as Plot from '@observablehq/plot';
import type { Phase } from '../../../study/phases';
import { formatSeconds } from '../../../text/quantities';
import type { ReducedTrace } from '../../reduce-traces';
import { BLACK, phaseColour, phaseKey } from '../ui/colours';
import { tipOf } from '../ui/wording';
import { indexAxis, sideLabels, timeAxis } from './axes';
import { Chart, tooltip } from './chart';

const ROW_PX = 20;
const LEAST_KEYED_PX = 22;

type PlacedVisit = Visit & { readonly row: number };

const MIDDLE = { y: 'row', x: ({ from, to }: Visit) => (from + to) / 2 };

/** Each trace as a strip of its phases, all on one clock. */
export function ribbonsChart(traces: readonly ReducedTrace[], phases: readonly Phase[]): Chart {
  const visits = traces.flatMap((trace, row) => visitsOf(trace).map((visit) => ({ ...visit, row })));
  const endSeconds = Math.max(...traces.map(endOf));
  const describe = ({ row, phase, from, to }: PlacedVisit): string =>
    tipOf(traces[row].name, `${phases[phase].name} for ${formatSeconds(to - from)}`);
  return new Chart('The phases of each trace over time', (width) => {
    const { labels, marginPx } = sideLabels(
      traces.map(({ name }) => name),
      0.25 * width,
    );
    return {
      height: ROW_PX * traces.length + 26,
      marginTop: 0,
      marginBottom: 26,
      marginLeft: marginPx,
      x: timeAxis(endSeconds, width - marginPx),
      y: { ...indexAxis(undefined, labels), reverse: true },
      color: { type: 'identity' },
      marks: [ribbonMarks(visits, endSeconds / (width - marginPx)), tooltip(visits, { ...MIDDLE, title: describe })],
    };
  });
}

/** A visit carries its phase's key when there is room for it. */
export function ribbonMarks(visits: readonly PlacedVisit[], secondsPerPx: number): Plot.Markish[] {
  const wide = visits.filter(({ from, to }) => to - from >= LEAST_KEYED_PX * secondsPerPx);
  const stroke = ({ phase }: Visit): string => phaseColour(phase);
  return [
    Plot.ruleY(visits, {
      y: 'row',
      x1: 'from',
      x2: 'to',
      stroke,
      strokeWidth: ROW_PX - 3,
      shapeRendering: 'crispEdges',
    }),
    Plot.text(wide, { ...MIDDLE, text: ({ phase }) => phaseKey(phase), fill: BLACK, fontSize: 10 }),
  ];
}

/** Clocks are rounded, so buckets that touch may seem this far apart. */
const SLACK_SECONDS = 1e-5;

/** An unbroken stay in one phase, in seconds. */
export interface Visit {
  readonly from: number;
  readonly to: number;
  readonly phase: number;
}

export function isGap(endSeconds: number, nextSeconds: number): boolean {
  return nextSeconds - endSeconds > SLACK_SECONDS;
}

export function visitsOf({ buckets }: ReducedTrace): Visit[] {
  const visits: Visit[] = [];
  for (const [from, to, phase] of buckets) {
    const last = visits.at(-1);
    if (last?.phase === phase && !isGap(last.to, from)) visits[visits.length - 1] = { ...last, to };
    else visits.push({ from, to, phase });
  }
  return visits;
}

export function endOf({ buckets }: ReducedTrace): number {
  return buckets[buckets.length - 1][1];
}
