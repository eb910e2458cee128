import * as Plot from '@observablehq/plot';
import type { Phase } from '../../../study/phases';
import { formatSeconds } from '../../../text/quantities';
import type { ReducedTrace } from '../../reduce-traces';
import { BLACK, phaseColour, phaseKey } from '../ui/colours';
import { tipOf } from '../ui/wording';
import { endOf, type Visit, visitsOf } from '../view/visits';
import { rowsAxis, timeAxis } from './axes';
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
  const names = traces.map(({ name }) => name);
  return new Chart('The phases of each trace over time', (width) => {
    const side = rowsAxis(names, 0.25 * width);
    return {
      height: ROW_PX * traces.length + 26,
      marginTop: 0,
      marginBottom: 26,
      ...side,
      x: timeAxis(endSeconds, width - side.marginLeft),
      color: { type: 'identity' },
      marks: [
        ribbonMarks(visits, endSeconds / (width - side.marginLeft)),
        tooltip(visits, { ...MIDDLE, title: describe }),
      ],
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
