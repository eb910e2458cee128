import type { Findings, Option, Recommendation } from '../../../study/findings';
import type { Goal } from '../../../study/study';
import { counted, formatPercent } from '../../../text/quantities';
import { describeChance, describeGoal } from '../../text/recommendation';
import { block, card, element, note } from '../ui/dom';
import { badge, type Figure, figures, notice, settings } from '../ui/parts';
import { CONFIGURATION_COLUMN, numberColumn, type TableColumn, table } from '../ui/table';
import { figure, interval } from '../ui/wording';

export function recommendationCard(
  { goal, answer, nearest }: Recommendation,
  metrics: Findings['metrics'],
): HTMLElement {
  const option = answer ?? nearest;
  const goalText = element('span', { class: 'note' }, `to ${describeGoal(goal)}`);
  if (!option) return card(block('row', 'Nothing qualifies', goalText));
  return card(
    block('row', answer ? 'Recommended' : 'Nothing qualifies. This comes nearest', badge(option.evidence), goalText),
    settings(option.configuration),
    figures(figuresOf(option, goal, metrics)),
    option.unmet.length > 0 && notice('bad', 'It misses', option.unmet.join(' and ')),
  );
}

function figuresOf(option: Option, goal: Goal, findings: Findings['metrics']): Figure[] {
  const { metrics, measured, cost, objective, chance } = option;
  const estimates = Object.entries(metrics).map(([name, estimate]) => {
    const error = findings[name].heldOutError?.typical;
    return {
      label: name,
      value: figure(estimate.value),
      details: [
        `90%: ${interval(estimate)}${measured ? `; measured ${figure(measured.metrics[name])}` : ''}`,
        `the model's typical error is ${error === undefined ? 'unknown' : formatPercent(error)}`,
      ],
    };
  });
  const isOwnFigure = goal.objective !== 'cost' && !Object.hasOwn(metrics, goal.objective);
  return [
    ...(isOwnFigure ? [{ label: goal.objective, value: figure(objective) }] : []),
    ...estimates,
    ...(cost === undefined ? [] : [{ label: 'cost of an hour', value: figure(cost) }]),
    {
      label: 'chance of meeting the goal',
      value: describeChance(chance),
      details: [measured ? `after ${counted(measured.deployments, 'deployment')}` : 'never deployed'],
    },
  ];
}

export function alternativesCard({ goal, alternatives, promising }: Recommendation): HTMLElement | undefined {
  const options = promising ? [promising, ...alternatives] : alternatives;
  if (options.length === 0) return undefined;
  const metrics = Object.keys(options[0].metrics).filter((name) => name !== goal.objective);
  const columns: TableColumn<Option>[] = [
    CONFIGURATION_COLUMN,
    numberColumn<Option>(goal.objective, ({ objective }) => objective),
    ...metrics.map((name) => numberColumn<Option>(name, (option) => option.metrics[name].value)),
    { ...numberColumn<Option>('chance', ({ chance }) => chance), cell: ({ chance }) => describeChance(chance) },
    {
      title: 'evidence',
      key: ({ evidence }) => evidence,
      cell: (option) => [badge(option.evidence), option === promising && ' promising'],
    },
  ];
  return card(
    'Other options',
    table('Other options', columns, options),
    promising && note('The promising one beats the answer if it holds, but is not proven. It is worth a deployment.'),
  );
}
