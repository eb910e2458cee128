import { type Configuration, configurationKey } from '../../../space/dimension';
import type { Change } from '../../../study/comparison';
import type { Option } from '../../../study/findings';
import { counted } from '../../../text/quantities';
import { describeChance, describeGoal, isEstimated } from '../../text/recommendation';
import { describeInterval, formatChange } from '../../text/verdict';
import { describeLimit } from '../charts/goal-marks';
import { block, type Content, card, element, note } from '../ui/dom';
import { badge, type Figure, figures, notice, settings } from '../ui/parts';
import { CONFIGURATION_COLUMN, numberColumn, type TableColumn, table } from '../ui/table';
import { figure, interval } from '../ui/wording';
import type { GoalView } from '../view/goal';
import type { ModelView } from '../view/model-view';

/** With no more figures than this, the answer and today's configuration fit side by side. */
const FEW_FIGURES = 2;

/** The answer to the goal, with today's configuration beside it. */
export function recommendationCards(view: ModelView, goal: GoalView): Content {
  const { answer, today, isTodayTheAnswer, recommendation } = goal;
  const { baseline } = view.study.findings;
  const answerTitle = isTodayTheAnswer ? "Recommended: today's configuration" : 'Recommended';
  const title = recommendation.answer ? answerTitle : 'Nothing qualifies. This comes nearest';
  // The pairs may be of a challenger that did not become the answer.
  const wasPaired =
    baseline?.challenger &&
    recommendation.answer &&
    configurationKey(baseline.challenger.changes) === configurationKey(baseline.changes);
  const changes = wasPaired ? baseline.metrics : undefined;
  const contrasted = today && !isTodayTheAnswer && optionBlock(view, goal, 'Today', today, { isToday: true });
  return block(
    `card ${contrasted ? 'contrast' : ''}`,
    baseline && element('p', { class: 'lead' }, baseline.text),
    note('The goal is to ', element('code', {}, describeGoal(goal.goal))),
    block(
      contrasted && figuresOf(view, goal, today, {}).length <= FEW_FIGURES ? 'columns' : 'stack',
      answer
        ? optionBlock(view, goal, title, answer, { changes, from: contrasted ? today.configuration : undefined })
        : element('h3', {}, 'Nothing qualifies'),
      contrasted,
    ),
    accuracyNotes(view),
  );
}

/** A sentence that holds for every metric is said once. */
function accuracyNotes(view: ModelView): HTMLElement {
  const sentences = view.metrics.map((name) => view.findingsOf(name).accuracy.split(/(?<=\.) (?=[A-Z])/));
  const common = sentences[0].filter((each) => sentences.every((others) => others.includes(each)));
  const own = sentences.map((all) => all.filter((each) => !common.includes(each)).join(' '));
  return element(
    'div',
    {},
    own.map((text, index) => text && note(`${view.metrics[index]}: ${text}`)),
    note(common.join(' ')),
  );
}

interface Contrast {
  readonly isToday?: boolean;
  /** The settings that differ from these are marked. */
  readonly from?: Configuration;
  /** Against the baseline, by metric. */
  readonly changes?: Readonly<Record<string, Change>>;
}

function optionBlock(view: ModelView, goal: GoalView, title: string, option: Option, contrast: Contrast): HTMLElement {
  const { configuration, evidence, metrics, unmet, measured } = option;
  const hasFigures = Object.keys(metrics).length > 0;
  const count = measured && element('span', { class: 'note' }, counted(measured.deployments, 'deployment'));
  return block(
    `stack ${contrast.isToday ? 'today' : ''}`,
    element('h3', { class: 'row' }, title, !contrast.isToday && badge(evidence), count),
    settings(configuration, contrast.isToday ? configuration : contrast.from),
    hasFigures ? figures(figuresOf(view, goal, option, contrast)) : note('It never ended ok, so it has no figures.'),
    hasFigures && unmet.length > 0 && notice('bad', 'It misses', unmet.join(' and ')),
  );
}

function figuresOf(model: ModelView, view: GoalView, option: Option, { changes = {}, isToday }: Contrast): Figure[] {
  const { metrics, measured, cost, objective, chance, evidence } = option;
  const { goal } = view;
  const limits = (name: string): string[] =>
    isToday ? [] : view.limitsOn(name).map((limit) => `must be ${describeLimit(limit)}`);
  const estimates = Object.entries(metrics).map(([name, estimate]) => ({
    label: `${name}, estimated`,
    value: figure(estimate.value),
    unit: model.unitOf(name),
    details: [
      figure(estimate.low) !== figure(estimate.high) && `90%: ${interval(estimate)}`,
      measured &&
        `measured ${figure(measured.metrics[name])}${evidence === 'verified' && !isToday ? ' in its checks' : ''}`,
      Object.hasOwn(changes, name) && describeGain(changes[name]),
      ...limits(name),
    ],
  }));
  const isOwnFigure = goal.objective !== 'cost' && !Object.hasOwn(metrics, goal.objective);
  const isChanceNews = view.hasRequirements || (!isToday && chance < 1);
  return [
    ...(isOwnFigure ? [{ label: objectiveLabel(view, option), value: figure(objective) }] : []),
    ...estimates,
    ...(cost === undefined ? [] : [{ label: 'cost of an hour', value: figure(cost), details: limits('cost') }]),
    ...(isChanceNews ? [{ label: 'chance of meeting the goal', value: describeChance(chance) }] : []),
  ];
}

/** The interval does not break, so that a narrow column wraps before it. When every pair agrees there is none. */
function describeGain(change: Change): string {
  const interval = `(90%: ${describeInterval(change)})`.replaceAll(' ', '\u00a0');
  const [low, middle, high] = [change.low, change.change, change.high].map((at) => formatChange(at, change.isAbsolute));
  return low === high ? `${middle} on today` : `${middle} on today ${interval}`;
}

function objectiveLabel({ goal }: GoalView, option: Option): string {
  return isEstimated(goal, option) ? `${goal.objective}, estimated` : goal.objective;
}

export function alternativesCard(view: ModelView, goal: GoalView): HTMLElement | undefined {
  const { alternatives, promising } = goal.recommendation;
  const options = promising ? [promising, ...alternatives] : alternatives;
  if (options.length === 0) return undefined;
  const metrics = Object.keys(options[0].metrics).filter((name) => name !== goal.goal.objective);
  const showsCost = options[0].cost !== undefined && goal.goal.objective !== 'cost';
  const columns: TableColumn<Option>[] = [
    numberColumn<Option>(objectiveLabel(goal, options[0]), ({ objective }) => objective),
    ...metrics.map((name) => numberColumn<Option>(`${name}, estimated`, (option) => option.metrics[name].value)),
    ...(showsCost ? [numberColumn<Option>('cost', ({ cost }) => Number(cost))] : []),
    { ...numberColumn<Option>('chance', ({ chance }) => chance), cell: ({ chance }) => describeChance(chance) },
    {
      title: 'evidence',
      key: ({ evidence }) => evidence,
      cell: (option) => [badge(option.evidence), option === promising && ' promising'],
    },
    CONFIGURATION_COLUMN,
  ];
  const choose = ({ configuration }: Option): void => view.tryOut(configuration, 'Another option');
  return card(
    'Other options',
    table('Other options', columns, options, { choose }),
    promising && note('The promising one beats the answer if it holds, but is not proven. It is worth a deployment.'),
  );
}
