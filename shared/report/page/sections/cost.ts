import type { Findings, ParetoFront } from '../../../study/findings';
import { paretoChart } from '../charts/pareto';
import { card, element, note, type Section } from '../ui/dom';
import { badge } from '../ui/parts';
import { CONFIGURATION_COLUMN, numberColumn, type TableColumn, table } from '../ui/table';
import { interval } from '../ui/wording';

export function costSection({ pareto, recommendation }: Findings): Section | undefined {
  if (!pareto || pareto.points.length === 0) return undefined;
  const columns: TableColumn<ParetoFront['points'][number]>[] = [
    numberColumn('cost', ({ cost }) => cost),
    numberColumn(pareto.metric, ({ value }) => value),
    { title: '90% interval', key: interval },
    { title: 'evidence', key: ({ evidence }) => evidence, cell: ({ evidence }) => badge(evidence) },
    CONFIGURATION_COLUMN,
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
