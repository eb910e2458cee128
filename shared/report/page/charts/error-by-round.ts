import * as Plot from '@observablehq/plot';
import { counted, formatPercent } from '../../../text/quantities';
import { numberAxis, tick } from './axes';
import { Chart } from './chart';
import { ACCENT, CARD } from './colours';

export interface RoundError {
  readonly deployments: number;
  readonly error: number;
}

export function errorByRoundChart(metric: string, rounds: readonly RoundError[]): Chart {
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
    y: { ...numberAxis('typical error', [0, ...rounds.map(({ error }) => error)]), tickFormat: formatPercent },
    marks: [
      Plot.line(rounds, { ...place, stroke: ACCENT, strokeWidth: 2 }),
      Plot.dot(rounds, {
        ...place,
        r: 4,
        fill: ACCENT,
        stroke: CARD,
        title: ({ deployments, error }: RoundError) =>
          `${formatPercent(error)} after ${counted(deployments, 'sample')}`,
        tip: 'x',
      }),
    ],
  }));
}
