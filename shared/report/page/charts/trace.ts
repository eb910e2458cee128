import * as Plot from '@observablehq/plot';
import type { Phase } from '../../../study/phases';
import { formatSeconds } from '../../../text/quantities';
import type { ReducedColumn, ReducedTrace } from '../../reduce-traces';
import { INK, phaseColour } from '../ui/colours';
import { figure, tipOf } from '../ui/wording';
import { endOf, isGap, visitsOf } from '../view/visits';
import { axisLabel, numberAxis, timeAxis } from './axes';
import { Chart, tooltip } from './chart';
import { ribbonMarks } from './ribbons';

const MARGIN_PX = 52;

interface Point {
  readonly seconds: number;
  readonly phase: number;
  readonly low?: number;
  readonly mean?: number;
  readonly high?: number;
}

/** A column that is always zero or missing gets no chart. */
export function isUsed({ readings }: ReducedColumn): boolean {
  return readings.some(Boolean);
}

/** A strip of the phases, then a chart for each column over their colours. Only the last has the time axis. */
export function traceCharts(trace: ReducedTrace, phases: readonly Phase[]): Chart[] {
  const visits = visitsOf(trace);
  const describe = ({ seconds, phase, low, mean, high }: Point): string =>
    tipOf(
      `${formatSeconds(seconds)}: ${phases[phase].name}`,
      low === high ? figure(mean) : `${figure(mean)} (${figure(low)} to ${figure(high)})`,
    );
  const used = trace.columns.filter(isUsed);
  const columns = used.map((column) => {
    const { name } = column;
    const points = pointsOf(trace, column);
    const isLast = column === used.at(-1);
    const readings = points.flatMap(({ low, high }) => [low ?? 0, high ?? 0]);
    return new Chart(`${name} over time in ${trace.name}`, (width) => ({
      height: isLast ? 116 : 92,
      marginTop: 20,
      marginBottom: isLast ? 26 : 2,
      marginLeft: MARGIN_PX,
      marginRight: 20,
      x: { ...timeAxis(endOf(trace), width - MARGIN_PX), axis: isLast ? 'bottom' : null },
      y: { ...numberAxis(undefined, [0, ...readings]), ticks: 2, grid: false },
      color: { type: 'identity' },
      marks: [
        Plot.rect(visits, {
          x1: 'from',
          x2: 'to',
          fill: ({ phase }) => phaseColour(phase),
          fillOpacity: 0.28,
          shapeRendering: 'crispEdges',
        }),
        Plot.areaY(points, { x: 'seconds', y1: 'low', y2: 'high', fill: INK, fillOpacity: 0.25 }),
        Plot.line(points, { x: 'seconds', y: 'mean', stroke: INK, strokeWidth: 1 }),
        Plot.text([axisLabel(name)], { frameAnchor: 'top-left', dy: -16, fontWeight: 600 }),
        tooltip(points, { x: 'seconds', y: 'mean', title: describe }, 'x'),
      ],
    }));
  });
  return [stripOf(trace), ...columns];
}

function stripOf(trace: ReducedTrace): Chart {
  return new Chart(`The phases of ${trace.name}`, (width) => ({
    height: 20,
    margin: 0,
    marginLeft: MARGIN_PX,
    marginRight: 20,
    x: { domain: [0, endOf(trace)], axis: null },
    y: { type: 'linear', domain: [-1, 1], axis: null },
    color: { type: 'identity' },
    marks: ribbonMarks(
      visitsOf(trace).map((visit) => ({ ...visit, row: 0 })),
      endOf(trace) / (width - MARGIN_PX),
    ),
  }));
}

/** A point without readings breaks the line: where they are missing, and where the clock pauses. */
function pointsOf({ buckets }: ReducedTrace, { readings }: ReducedColumn): Point[] {
  return buckets.flatMap(([from, to, phase], index) => {
    const reading = readings[index];
    const [low, mean, high] = typeof reading === 'number' ? [reading, reading, reading] : (reading ?? []);
    const point = { seconds: (from + to) / 2, phase, low, mean, high };
    return index > 0 && isGap(buckets[index - 1][1], from) ? [{ seconds: from, phase }, point] : [point];
  });
}
