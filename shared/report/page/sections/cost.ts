import { describeConfiguration } from '../../../space/dimension';
import type { Findings, ParetoFront } from '../../../study/findings';
import { paretoChart } from '../charts/pareto';
import { card, element, note, type Section } from '../ui/dom';
import { badge } from '../ui/parts';
import { type TableColumn, table } from '../ui/table';
import { figure, interval } from '../ui/wording';

export function costSection({ pareto, recommendation }: Findings): Section | undefined {
  if (!pareto || pareto.points.length === 0) return undefined;
  const columns: TableColumn<ParetoFront['points'][number]>[] = [
    { title: 'cost', isNumeric: true, key: ({ cost }) => cost, cell: ({ cost }) => figure(cost) },
    { title: pareto.metric, isNumeric: true, key: ({ value }) => value, cell: ({ value }) => figure(value) },
    { title: '90% interval', key: interval },
    { title: 'evidence', key: ({ evidence }) => evidence, cell: ({ evidence }) => badge(evidence) },
    {
      title: 'configuration',
      key: ({ configuration }) => describeConfiguration(configuration),
      cell: ({ configuration }) => element('code', {}, describeConfiguration(configuration)),
    },
  ];
  const draw = (): HTMLElement =>
    card(
      `Pareto front: the best ${pareto.metric} for each hourly cost`,
      paretoChart(pareto, recommendation?.answer),
      note('Filled dots were deployed, and hollow ones are predicted. Bars are 90% intervals.'),
      element(
        'details',
        {},
        element('summary', {}, 'The configurations on the front'),
        table('Pareto front', columns, pareto.points),
      ),
    );
  return { id: 'cost', title: 'Cost', draw };
}
