import * as Plot from '@observablehq/plot';
import { formatSeconds } from '../../../text/quantities';
import type { AttemptRow } from '../../page-data';
import { ACCENT, BAD, CARD, INK, MUTED } from '../ui/colours';
import { tipOf } from '../ui/wording';
import { rowsAxis, timeAxis } from './axes';
import { Chart, tooltip } from './chart';

const ROW_PX = 28;
const COLOURS = { ok: ACCENT, failed: BAD, interrupted: MUTED };

export function timelineChart(attempts: readonly AttemptRow[]): Chart {
  const steps = [...new Set(attempts.map(([step]) => step))];
  const bars = attempts.map(([step, fromMs, toMs, outcome, restored], index) => {
    const number = attempts.slice(0, index + 1).filter(([other]) => other === step).length;
    const tip = tipOf(
      step,
      `attempt ${number}: ${outcome}, ${formatSeconds((toMs - fromMs) / 1000)}`,
      restored && 'restored from its snapshot',
    );
    return {
      row: steps.indexOf(step),
      from: fromMs / 1000,
      to: toMs / 1000,
      middle: (fromMs + toMs) / 2000,
      outcome,
      restored,
      tip,
    };
  });
  const endSeconds = bars.reduce((end, { to }) => Math.max(end, to), 0);
  const [failed, interrupted] = ['failed', 'interrupted'].map((kind) => bars.filter(({ outcome }) => outcome === kind));
  const middle = { y: 'row', x: 'middle' };
  const cross = { ...middle, symbol: 'times', r: 3.5 } as const;
  return new Chart('When each attempt of each step ran', (width) => {
    const { y, marginLeft } = rowsAxis(steps, 0.3 * width);
    return {
      height: ROW_PX * steps.length + 28,
      marginTop: 0,
      marginBottom: 28,
      marginLeft: marginLeft + 8,
      x: { ...timeAxis(endSeconds, width - marginLeft), grid: true },
      y: { ...y, tickPadding: 14 },
      marks: [
        Plot.ruleY(bars, {
          y: 'row',
          x1: 'from',
          x2: 'to',
          insetRight: -2,
          strokeWidth: 16,
          stroke: { value: ({ outcome }: (typeof bars)[number]) => COLOURS[outcome], scale: null },
        }),
        Plot.dot(failed, { ...cross, stroke: BAD, strokeWidth: 5, strokeLinecap: 'round' }),
        Plot.dot(failed, { ...cross, stroke: CARD }),
        Plot.text(interrupted, { ...middle, text: () => '?', fill: CARD, stroke: MUTED, fontWeight: 700 }),
        Plot.dot(
          bars.filter(({ restored }) => restored),
          { y: 'row', x: 'from', symbol: 'diamond2', ariaDescription: 'restores', r: 5, fill: INK, stroke: CARD },
        ),
        tooltip(bars, { ...middle, maxRadius: 400, title: 'tip' }),
      ],
    };
  });
}
