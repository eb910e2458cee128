import * as Plot from '@observablehq/plot';
import type { Importance } from '../../../study/findings';
import { formatPercent } from '../../../text/quantities';
import { ACCENT } from '../ui/colours';
import { rowsAxis } from './axes';
import { Chart } from './chart';

const ROW_PX = 30;

export function importanceChart(metric: string, importance: readonly Importance[]): Chart {
  const rows = importance.map((each, row) => ({ ...each, row, text: formatPercent(each.share) }));
  const described = rows.map(({ dimension, text }) => `${dimension} ${text}`).join(', ');
  const names = rows.map(({ dimension }) => dimension);
  return new Chart(`Importance to ${metric}: ${described}`, (width) => {
    const side = rowsAxis(names, 0.4 * width);
    return {
      height: ROW_PX * rows.length,
      margin: 0,
      ...side,
      marginRight: 44,
      x: { axis: null, domain: [0, rows[0].share] },
      marks: [
        Plot.ruleY(rows, { y: 'row', x1: 0, x2: 'share', stroke: ACCENT, strokeWidth: 18, title: 'dimension' }),
        Plot.text(rows, { y: 'row', x: 'share', text: 'text', textAnchor: 'start', dx: 6 }),
      ],
    };
  });
}
