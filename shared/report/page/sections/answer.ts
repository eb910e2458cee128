import type { Leak } from '../../../contracts/deployment';
import { configurationKey, describeConfiguration } from '../../../space/dimension';
import type { Findings, MetricFindings, Option, Recommendation } from '../../../study/findings';
import type { Goal } from '../../../study/study';
import { counted, formatPercent } from '../../../text/quantities';
import type { StudyData } from '../../page-data';
import { describeChance, describeGoal, isEstimated } from '../../text/recommendation';
import { block, type Content, card, element, list, note, type Section } from '../ui/dom';
import { badge, type Figure, figures, notice, settings } from '../ui/parts';
import { CONFIGURATION_COLUMN, numberColumn, type TableColumn, table } from '../ui/table';
import { figure, interval } from '../ui/wording';
import { bestsOf } from '../view/model-view';
import { verdictCard } from './verdict';

export function answerSection({ findings, leaks }: StudyData): Section {
  const { baseline, recommendation, failureRegions, metrics, warnings } = findings;
  const measured = Object.entries(metrics);
  const answer = (): Content => {
    if (findings.comparison) return verdictCard(findings.comparison);
    if (measured.length === 0) return notice('bad', 'There is no answer.');
    if (recommendation) return recommendationCard(recommendation, metrics);
    return block(
      'columns',
      measured.map(([name, metric]) => bestCard(name, metric)),
    );
  };
  return {
    id: 'answer',
    title: 'Answer',
    draw: () => [
      baseline && card('Against what runs today', element('p', {}, baseline.text)),
      answer(),
      leaks.length > 0 && leakNotice(leaks),
      warnings.map(({ message }) => notice('warn', 'Warning', message)),
      failureRegions && card('What does not run', list(failureRegions.map(({ text }) => `It ${text}.`))),
      recommendation && alternativesCard(recommendation),
    ],
  };
}

/** Without a goal, the answer is each metric's best. What was measured, predicted and verified are told apart. */
function bestCard(name: string, findings: MetricFindings): HTMLElement {
  const bests = bestsOf(findings);
  const [first] = bests;
  const elsewhere = bests.filter(
    ({ configuration }) => configurationKey(configuration) !== configurationKey(first.configuration),
  );
  return card(
    block('row', `The ${findings.better === 'lower' ? 'lowest' : 'highest'} ${name}`, badge(first.evidence)),
    settings(first.configuration),
    figures(bests.map((best) => ({ label: `best ${best.label}`, value: figure(best.value), details: [best.detail] }))),
    elsewhere.map((best) =>
      note(`Best ${best.label} at `, element('code', {}, describeConfiguration(best.configuration))),
    ),
    note(findings.accuracy),
  );
}

function leakNotice(leaks: readonly Leak[]): HTMLElement {
  return notice(
    'bad',
    `${counted(leaks.length, 'resource')} could not be destroyed.`,
    ['Run ', element('code', {}, 'sonde cleanup'), ' to try again.'],
    leaks.map(({ resource, deploymentId, reason }) => `\n${resource} of ${deploymentId}: ${reason}`),
  );
}

function recommendationCard({ goal, answer, nearest }: Recommendation, metrics: Findings['metrics']): HTMLElement {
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
      label: `${name}, estimated`,
      value: figure(estimate.value),
      details: [
        `90%: ${interval(estimate)}${measured ? `; measured ${figure(measured.metrics[name])}` : ''}`,
        `the model's typical error is ${error === undefined ? 'unknown' : formatPercent(error)}`,
      ],
    };
  });
  const isOwnFigure = goal.objective !== 'cost' && !Object.hasOwn(metrics, goal.objective);
  return [
    ...(isOwnFigure ? [{ label: objectiveLabel(goal, option), value: figure(objective) }] : []),
    ...estimates,
    ...(cost === undefined ? [] : [{ label: 'cost of an hour', value: figure(cost) }]),
    {
      label: 'chance of meeting the goal',
      value: describeChance(chance),
      details: [measured ? `after ${counted(measured.deployments, 'deployment')}` : 'never deployed'],
    },
  ];
}

function objectiveLabel(goal: Goal, option: Option): string {
  return isEstimated(goal, option) ? `${goal.objective}, estimated` : goal.objective;
}

function alternativesCard({ goal, alternatives, promising }: Recommendation): HTMLElement | undefined {
  const options = promising ? [promising, ...alternatives] : alternatives;
  if (options.length === 0) return undefined;
  const metrics = Object.keys(options[0].metrics).filter((name) => name !== goal.objective);
  const columns: TableColumn<Option>[] = [
    CONFIGURATION_COLUMN,
    numberColumn<Option>(objectiveLabel(goal, options[0]), ({ objective }) => objective),
    ...metrics.map((name) => numberColumn<Option>(`${name}, estimated`, (option) => option.metrics[name].value)),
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
