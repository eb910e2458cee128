import * as Plot from '@observablehq/plot';
import type { Phase } from '../../../contracts/phases';
import { formatSeconds } from '../../../text/quantities';
import type { ReducedTrace } from '../../reduce-traces';
import { endOf, visitsOf } from '../visits';
import { tipOf } from '../wording';
import { indexAxis, sideLabels, timeAxis } from './axes';
import { Chart } from './chart';
import { BLACK, phaseColour, phaseKey } from './colours';

const ROW_PX = 22;
const LEAST_KEYED_PX = 16;

/** Each trace as a strip of its phases, all on one clock. */
export function ribbonsChart(traces: readonly ReducedTrace[], phases: readonly Phase[]): Chart {
  const visits = traces.flatMap((trace, row) => visitsOf(trace).map((visit) => ({ ...visit, row })));
  const endSeconds = Math.max(...traces.map(endOf));
  const middle = { y: 'row', x: ({ from, to }: (typeof visits)[number]) => (from + to) / 2 };
  return new Chart('The phases of each trace over time', (width) => {
    const { labels, marginPx } = sideLabels(
      traces.map(({ name }) => name),
      0.22 * width,
    );
    const wide = visits.filter(({ from, to }) => ((to - from) / endSeconds) * (width - marginPx) >= LEAST_KEYED_PX);
    return {
      height: ROW_PX * traces.length + 26,
      marginTop: 0,
      marginBottom: 26,
      marginLeft: marginPx,
      x: timeAxis(endSeconds, width - marginPx),
      y: { ...indexAxis(undefined, labels), reverse: true },
      color: { type: 'identity' },
      marks: [
        Plot.ruleY(visits, {
          y: 'row',
          x1: 'from',
          x2: 'to',
          stroke: ({ phase }) => phaseColour(phase),
          strokeWidth: ROW_PX - 4,
          shapeRendering: 'crispEdges',
        }),
        Plot.text(wide, { ...middle, text: ({ phase }) => phaseKey(phase), fill: BLACK, fontSize: 10 }),
        Plot.tip(
          visits,
          Plot.pointer({
            ...middle,
            title: ({ row, phase, from, to }) =>
              tipOf(traces[row].name, `${phases[phase].name} for ${formatSeconds(to - from)}`),
          }),
        ),
      ],
    };
  });
}
