import * as Plot from '@observablehq/plot';
import type { HeldOut } from '../../../models/model';
import { ACCENT, MUTED } from '../ui/colours';
import { figure, tipOf } from '../ui/wording';
import { numberAxis } from './axes';
import { Chart, tooltip } from './chart';

const MANY_POINTS = 200;
const WIDEST_PX = 640;

type Point = HeldOut['points'][number];

export function heldOutChart(metric: string, { points }: HeldOut): Chart {
  const values = points.flatMap(({ measured, predicted }) => [measured, predicted]);
  const x = numberAxis(`measured ${metric}`, values);
  const isCrowded = points.length > MANY_POINTS;
  return new Chart(`Predicted against measured ${metric}, for held-out samples`, (width) => ({
    width: Math.min(width, WIDEST_PX),
    height: 300,
    marginLeft: 52,
    marginBottom: 40,
    marginTop: 26,
    x,
    y: numberAxis('predicted', values),
    marks: [
      Plot.line(
        x.domain.map((end) => [end, end]),
        { stroke: MUTED, strokeDasharray: '4 4', strokeWidth: 1 },
      ),
      Plot.dot(points, {
        x: 'measured',
        y: 'predicted',
        r: isCrowded ? 2 : 4,
        fill: ACCENT,
        fillOpacity: isCrowded ? 0.4 : 0.75,
      }),
      tooltip(points, {
        x: 'measured',
        y: 'predicted',
        title: ({ measured, predicted }: Point) =>
          tipOf(`measured ${figure(measured)}`, `predicted ${figure(predicted)}`),
      }),
    ],
  }));
}
