import * as Plot from '@observablehq/plot';
import { clamp, extent } from '../../../numerics/statistics';
import type { Phase } from '../../../study/phases';
import { INK, LINE, phaseColour } from '../ui/colours';
import { figure, tipOf } from '../ui/wording';
import { rounded, rowsAxis } from './axes';
import { Chart, tooltip } from './chart';

const ROW_PX = 20;

/** One phase's mean and deviation in each column. A column has the same scale in every phase. */
export function profileChart(phases: readonly Phase[], index: number): Chart {
  const { name, usage } = phases[index];
  const rows = usage.map(({ column, mean, deviation, peak }, row) => {
    const placeOf = scaleOf(phases, column);
    return {
      row,
      zero: placeOf(0),
      mean: placeOf(mean),
      low: placeOf(mean - deviation),
      high: placeOf(mean + deviation),
      text: rounded(mean),
      tip: tipOf(column, `${figure(mean)} ± ${figure(deviation)}, peak ${figure(peak)}`),
    };
  });
  const described = usage.map(({ column, mean }) => `${column} ${figure(mean)}`).join(', ');
  const names = usage.map(({ column }) => column);
  return new Chart(`Mean readings during ${name}: ${described}`, (width) => {
    const side = rowsAxis(names, 0.38 * width);
    return {
      height: ROW_PX * rows.length,
      margin: 0,
      ...side,
      marginRight: 56,
      x: { axis: null, domain: [0, 1] },
      marks: [
        Plot.ruleY(rows, { y: 'row', stroke: LINE, strokeOpacity: 0.5, strokeWidth: 12 }),
        Plot.ruleY(rows, { y: 'row', x1: 'zero', x2: 'mean', stroke: phaseColour(index), strokeWidth: 12 }),
        Plot.ruleY(rows, { y: 'row', x1: 'low', x2: 'high', stroke: INK, strokeOpacity: 0.7 }),
        Plot.text(rows, { y: 'row', text: 'text', frameAnchor: 'right', dx: 56 }),
        tooltip(rows, { y: 'row', x: 'mean', title: 'tip' }, 'y'),
      ],
    };
  });
}

/** From 0 to 1, over the column's means in all the phases and the deviations above them. */
function scaleOf(phases: readonly Phase[], column: string): (reading: number) => number {
  const usages = phases.flatMap(({ usage }) => usage.filter((each) => each.column === column));
  const [low, high] = extent([0, ...usages.flatMap(({ mean, deviation }) => [mean, mean + deviation])]);
  return (reading) => clamp((reading - low) / (high - low || 1), 0, 1);
}
