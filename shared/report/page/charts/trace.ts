import * as Plot from '@observablehq/plot';
import type { Phase } from '../../../contracts/phases';
import { formatSeconds } from '../../../text/quantities';
import type { ReducedTrace } from '../../reduce-traces';
import { endOf, isGap, visitsOf } from '../visits';
import { figure, tipOf } from '../wording';
import { axisLabel, numberAxis, timeAxis } from './axes';
import { Chart } from './chart';
import { INK, phaseColour } from './colours';

const MARGIN_PX = 52;

interface Point {
  readonly seconds: number;
  readonly phase: number;
  readonly low?: number;
  readonly mean?: number;
  readonly high?: number;
}

/** A chart for each column, over the colours of the phases. Only the last has the time axis. */
export function traceCharts(trace: ReducedTrace, phases: readonly Phase[]): Chart[] {
  const visits = visitsOf(trace);
  const describe = ({ seconds, phase, low, mean, high }: Point): string =>
    tipOf(
      `${formatSeconds(seconds)}: ${phases[phase].name}`,
      low === high ? figure(mean) : `${figure(mean)} (${figure(low)} to ${figure(high)})`,
    );
  return trace.columns.map(({ name }, index) => {
    const points = pointsOf(trace, index);
    const isLast = index === trace.columns.length - 1;
    const readings = points.flatMap(({ low, high }) => [low ?? 0, high ?? 0]);
    return new Chart(`${name} over time in ${trace.name}`, (width) => ({
      height: isLast ? 116 : 92,
      marginTop: 20,
      marginBottom: isLast ? 26 : 2,
      marginLeft: MARGIN_PX,
      x: { ...timeAxis(endOf(trace), width - MARGIN_PX), axis: isLast ? 'bottom' : null },
      y: { ...numberAxis(undefined, [0, ...readings]), ticks: 2, grid: false },
      color: { type: 'identity' },
      marks: [
        Plot.rect(visits, {
          x1: 'from',
          x2: 'to',
          fill: ({ phase }) => phaseColour(phase),
          fillOpacity: 0.4,
          shapeRendering: 'crispEdges',
        }),
        Plot.areaY(points, { x: 'seconds', y1: 'low', y2: 'high', fill: INK, fillOpacity: 0.25 }),
        Plot.line(points, { x: 'seconds', y: 'mean', stroke: INK, strokeWidth: 1 }),
        Plot.text([axisLabel(name)], { frameAnchor: 'top-left', dy: -16, fontWeight: 600 }),
        Plot.tip(points, Plot.pointerX({ x: 'seconds', y: 'mean', title: describe })),
      ],
    }));
  });
}

/** A point without readings breaks the line: where they are missing, and where the clock pauses. */
function pointsOf({ buckets, columns }: ReducedTrace, column: number): Point[] {
  return buckets.flatMap(([from, to, phase], index) => {
    const reading = columns[column].readings[index];
    const [low, mean, high] = typeof reading === 'number' ? [reading, reading, reading] : (reading ?? []);
    const point = { seconds: (from + to) / 2, phase, low, mean, high };
    return index > 0 && isGap(buckets[index - 1][1], from) ? [{ seconds: from, phase }, point] : [point];
  });
}
