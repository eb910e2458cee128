import * as Plot from '@observablehq/plot';
import { describeConfiguration } from '../../../space/dimension';
import type { Option, ParetoFront } from '../../../study/findings';
import { describeEstimate } from '../../text/recommendation';
import { ACCENT, CARD, INK } from '../ui/colours';
import { figure, tipOf } from '../ui/wording';
import { numberAxis } from './axes';
import { Chart, tooltip } from './chart';

type Point = ParetoFront['points'][number];

export function paretoChart({ metric, points }: ParetoFront, answer: Option | undefined): Chart {
  const chosen =
    answer && Number.isFinite(answer.cost) ? [{ cost: Number(answer.cost), ...answer.metrics[metric] }] : [];
  const all = [...points, ...chosen];
  const place = { x: 'cost', y: 'value' };
  const describe = (point: Point): string =>
    tipOf(
      describeConfiguration(point.configuration),
      `cost ${figure(point.cost)}`,
      `${metric} ${describeEstimate(point)}, ${point.evidence}`,
    );
  return new Chart(`The best ${metric} for each hourly cost`, () => ({
    height: 320,
    marginLeft: 52,
    marginBottom: 40,
    marginTop: 30,
    marginRight: chosen.length > 0 ? 60 : 20,
    x: {
      ...numberAxis(
        'cost of an hour',
        all.map(({ cost }) => cost),
      ),
      grid: false,
    },
    y: numberAxis(
      metric,
      all.flatMap(({ low, high }) => [low, high]),
    ),
    marks: [
      Plot.ruleX(points, { x: 'cost', y1: 'low', y2: 'high', stroke: ACCENT, strokeOpacity: 0.2, strokeWidth: 7 }),
      Plot.line(points, { ...place, curve: 'step-after', stroke: ACCENT }),
      Plot.dot(points, { ...place, r: 4, stroke: ACCENT, fill: CARD }),
      Plot.dot(
        points.filter(({ evidence }) => evidence !== 'predicted'),
        { ...place, r: 4, fill: ACCENT },
      ),
      Plot.dot(chosen, { ...place, r: 9, stroke: INK }),
      Plot.text(chosen, {
        ...place,
        text: () => 'recommended',
        dx: 12,
        dy: -14,
        textAnchor: 'start',
        fill: INK,
        stroke: CARD,
        fontWeight: 600,
      }),
      tooltip(points, { ...place, title: describe }),
    ],
  }));
}
