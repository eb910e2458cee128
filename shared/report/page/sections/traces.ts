import * as Plot from '@observablehq/plot';
import { indexOfLargest } from '../../../numerics/vectors';
import { formatLength } from '../../../phases/summary';
import type { PhaseFindings } from '../../../study/phases';
import { counted } from '../../../text/quantities';
import type { PhasesData } from '../../page-data';
import type { ReducedColumn, ReducedTrace } from '../../reduce-traces';
import { axisLabel, LETTER_PX, numberAxis, rowsAxis, timeAxis } from '../charts/axes';
import { Chart } from '../charts/chart';
import { tooltip } from '../charts/tips';
import { BLACK, INK, MUTED, phaseColour, phaseKey } from '../ui/colours';
import { choice, live, nameOf, Signal } from '../ui/controls';
import { block, type Content, card, element, note, type Section } from '../ui/dom';
import { phaseLegend } from '../ui/parts';
import { figure, shortenApart, tipOf } from '../ui/wording';
import { endOf, isGap, type Visit, visitsOf } from '../view/visits';

/** It opens on the trace that goes through the most phases. */
export function tracesSection({ result, traces }: PhasesData): Section | undefined {
  const { phases, traceCount } = result;
  if (traces.length === 0) return undefined;
  const variety = traces.map(({ buckets }) => new Set(buckets.map(([, , phase]) => phase)).size);
  const chosen = new Signal(traces[indexOfLargest(variety)]);
  const readings = (): Content => {
    const { rowCount, buckets, columns } = chosen.value;
    const unused = columns.filter((column) => !isUsed(column)).map(nameOf);
    const reduction = `${counted(rowCount, 'row')} in ${counted(buckets.length, 'bucket')}.`;
    return [
      element('div', {}, traceCharts(chosen.value, result)),
      unused.length > 0 && note(`Zero or missing throughout: ${unused.join(', ')}.`),
      rowCount > buckets.length &&
        note(
          reduction,
          ' Each shows its mean, a band from its lowest reading to its highest, and its commonest phase.',
        ),
    ];
  };
  const draw = (): Content =>
    card(
      undefined,
      phaseLegend(phases),
      traces.length > 1 && ribbonsChart(traces, result),
      traceCount > traces.length &&
        note(`An even choice of ${traces.length} of the ${counted(traceCount, 'trace')}. All are in labels.csv.`),
      block('row', choice('Trace', traces, chosen, nameOf)),
      live([chosen], readings),
    );
  return { id: 'traces', title: 'Traces', draw };
}

const ROW_PX = 20;
const LEAST_KEYED_PX = 22;

type PlacedVisit = Visit & { readonly row: number };

const MIDDLE = { y: 'row', x: ({ from, to }: Visit) => (from + to) / 2 };

/** Each trace as a strip of its phases, all on one clock. */
function ribbonsChart(traces: readonly ReducedTrace[], { phases, countsRows }: PhaseFindings): Chart {
  const visits = traces.flatMap((trace, row) => visitsOf(trace).map((visit) => ({ ...visit, row })));
  const endSeconds = Math.max(...traces.map(endOf));
  const describe = ({ row, phase, from, to }: PlacedVisit): string =>
    tipOf(traces[row].name, `${phases[phase].name} for ${formatLength(to - from, { countsRows })}`);
  const names = traces.map(({ name }) => name);
  return new Chart('The phases of each trace over time', (width) => {
    // Names that do not fit beside their strips go above them.
    const isStacked = names.some(({ length }) => length * LETTER_PX > 0.25 * width);
    const side = isStacked
      ? { y: { domain: [traces.length - 0.5, -0.5], axis: null }, marginLeft: 10 }
      : rowsAxis(names, 0.25 * width);
    const above = isStacked ? shortenApart(names, width / LETTER_PX) : [];
    return {
      height: (isStacked ? 2 : 1) * ROW_PX * traces.length + 26,
      marginTop: isStacked ? 6 : 0,
      marginBottom: 26,
      ...side,
      x: timeAxis(endSeconds, width - side.marginLeft, countsRows),
      color: { type: 'identity' },
      marks: [
        ribbonMarks(visits, endSeconds / (width - side.marginLeft)),
        Plot.text(above, { y: (_, row) => row, text: String, frameAnchor: 'left', dy: 3 - ROW_PX, fill: MUTED }),
        tooltip(visits, { ...MIDDLE, title: describe }),
      ],
    };
  });
}

/** A visit carries its phase's key when there is room for it. */
function ribbonMarks(visits: readonly PlacedVisit[], secondsPerPx: number): Plot.Markish[] {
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

const MARGIN_PX = 52;

interface Point {
  readonly seconds: number;
  readonly phase: number;
  readonly low?: number;
  readonly mean?: number;
  readonly high?: number;
}

/** A column that is always zero or missing gets no chart. */
function isUsed({ readings }: ReducedColumn): boolean {
  return readings.some(Boolean);
}

/** A strip of the phases, then a chart for each column over their colours. Only the last has the time axis. */
function traceCharts(trace: ReducedTrace, { phases, countsRows }: PhaseFindings): Chart[] {
  const visits = visitsOf(trace);
  const describe = ({ seconds, phase, low, mean, high }: Point): string =>
    tipOf(
      `${formatLength(seconds, { countsRows })}: ${phases[phase].name}`,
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
      x: { ...timeAxis(endOf(trace), width - MARGIN_PX, countsRows), axis: isLast ? 'bottom' : null },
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
