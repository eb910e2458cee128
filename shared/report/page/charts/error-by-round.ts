import * as Plot from '@observablehq/plot';
import { counted, formatPercent } from '../../../text/quantities';
import { ACCENT, CARD, MUTED } from '../ui/colours';
import { numberAxis, tick } from './axes';
import { Chart, tooltip } from './chart';

interface RoundError {
  readonly deployments: number;
  readonly error: number;
}

/** `finalError` is that of the model fitted to all the samples. */
export function errorByRoundChart(
  metric: string,
  rounds: readonly RoundError[],
  finalError: number | undefined,
): Chart {
  const finals = finalError === undefined ? [] : [finalError];
  const counts = rounds.map(({ deployments }) => deployments);
  const place = { x: 'deployments', y: 'error' };
  return new Chart(`The typical error of ${metric} after each round`, () => ({
    height: 300,
    marginLeft: 52,
    marginBottom: 40,
    marginTop: 26,
    x: {
      ...numberAxis('samples', [0, ...counts]),
      grid: false,
      tickFormat: (at) => (Number.isInteger(at) ? tick(at) : ''),
    },
    y: {
      ...numberAxis('typical error', [0, ...finals, ...rounds.map(({ error }) => error)]),
      tickFormat: formatPercent,
    },
    marks: [
      Plot.ruleY(finals, { stroke: MUTED, strokeDasharray: '4 4' }),
      Plot.text(finals, {
        y: Number,
        text: (error) => `final model: ${formatPercent(error)}`,
        frameAnchor: 'right',
        dy: -9,
        fill: MUTED,
        stroke: CARD,
      }),
      Plot.line(rounds, { ...place, stroke: ACCENT, strokeWidth: 2 }),
      Plot.dot(rounds, {
        ...place,
        r: 4,
        fill: ACCENT,
        stroke: CARD,
      }),
      tooltip(
        rounds,
        {
          ...place,
          title: ({ deployments, error }: RoundError) =>
            `${formatPercent(error)} after ${counted(deployments, 'sample')}`,
        },
        'x',
      ),
    ],
  }));
}
