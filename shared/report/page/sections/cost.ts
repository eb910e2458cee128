import * as Plot from '@observablehq/plot';
import { describeConfiguration } from '../../../space/dimension';
import type { Findings, Option, ParetoFront } from '../../../study/findings';
import { describeEstimate, EVIDENCE_WORDS } from '../../text/recommendation';
import { numberAxis } from '../charts/axes';
import { AXIS_MARGINS, Chart, tooltip } from '../charts/chart';
import { ACCENT, CARD, INK } from '../ui/colours';
import { card, element, note, type Section } from '../ui/dom';
import { badge } from '../ui/parts';
import { CONFIGURATION_COLUMN, numberColumn, type TableColumn, table } from '../ui/table';
import { figure, interval, tipOf } from '../ui/wording';

export function costSection({ pareto, recommendation }: Findings): Section | undefined {
  if (!pareto || pareto.points.length === 0) return undefined;
  const columns: TableColumn<Point>[] = [
    numberColumn('cost', ({ cost }) => cost),
    numberColumn(`${pareto.metric}, estimated`, ({ value }) => value),
    { title: '90% interval', key: interval },
    { title: 'evidence', key: ({ evidence }) => evidence, cell: ({ evidence }) => badge(evidence) },
    CONFIGURATION_COLUMN,
  ];
  const draw = (): HTMLElement =>
    card(
      `Pareto front: the best ${pareto.metric} for each hourly cost`,
      paretoChart(pareto, recommendation?.answer),
      note('Dots are estimates, and bars their 90% intervals. Filled ones were deployed, and hollow ones were not.'),
      element(
        'details',
        {},
        element('summary', {}, 'The configurations on the front'),
        table('Pareto front', columns, pareto.points),
      ),
    );
  return { id: 'cost', title: 'Cost', draw };
}

type Point = ParetoFront['points'][number];

function paretoChart({ metric, points }: ParetoFront, answer: Option | undefined): Chart {
  const chosen =
    answer && Number.isFinite(answer.cost) ? [{ cost: Number(answer.cost), ...answer.metrics[metric] }] : [];
  const all = [...points, ...chosen];
  const costs = all.map(({ cost }) => cost);
  const bounds = all.flatMap(({ low, high }) => [low, high]);
  const place = { x: 'cost', y: 'value' };
  const describe = (point: Point): string =>
    tipOf(
      describeConfiguration(point.configuration),
      `cost ${figure(point.cost)}`,
      `${metric} ${describeEstimate(point)}, ${EVIDENCE_WORDS[point.evidence]}`,
    );
  return new Chart(`The best ${metric} for each hourly cost`, () => ({
    height: 320,
    ...AXIS_MARGINS,
    marginTop: 30,
    marginRight: chosen.length > 0 ? 60 : 20,
    x: { ...numberAxis('cost of an hour', costs), grid: false },
    y: numberAxis(metric, bounds),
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
