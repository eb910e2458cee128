import type { Leak } from '../../../contracts/deployment';
import type { PhasesResult } from '../../../contracts/phases';
import { configurationKey } from '../../../space/dimension';
import type { FailureCause } from '../../../study/failure-cause';
import type { MetricFindings } from '../../../study/findings';
import { counted, formatPercent } from '../../../text/quantities';
import type { StudyData } from '../../page-data';
import { FAILURES_TITLE, headlineOf } from '../../text/failures';
import { block, type Content, card, element, list, note, type Section } from '../ui/dom';
import { badge, figures, notice, settings } from '../ui/parts';
import { figure } from '../ui/wording';
import { bestsOf, type ModelView } from '../view/model-view';
import { fewSettings } from '../view/sample-words';
import { alternativesCard, recommendationCards } from './recommendation';
import { verdictCard } from './verdict';

export function answerSection(
  { findings, leaks }: StudyData,
  view: ModelView | undefined,
  phases: PhasesResult | undefined,
): Section {
  const { baseline, comparison, failureCauses, metrics, warnings } = findings;
  const answer = (): Content => {
    if (comparison) return verdictCard(comparison);
    if (!view) return notice('bad', 'There is no answer.', baseline?.text);
    if (view.goal) return recommendationCards(view, view.goal);
    return block(
      'columns',
      Object.entries(metrics).map(([name, metric]) => bestCard(name, metric)),
    );
  };
  return {
    id: 'answer',
    title: 'Answer',
    draw: () => [
      answer(),
      leaks.length > 0 && leakNotice(leaks),
      warnings.map(({ message }) => notice('warn', 'Warning', message)),
      phases && limitCard(phases),
      failureCauses && failuresCard(failureCauses),
      view?.goal && alternativesCard(view, view.goal),
    ],
  };
}

/** What the phases give the reader to act on. Their own section has the rest. */
function limitCard({ phases, limit, change }: PhasesResult): Content {
  const limited = phases.flatMap(({ name, share, limit }) =>
    limit && limit.kind !== 'unknown'
      ? [[element('b', {}, name), `, ${formatPercent(share)} of the time: ${limit.text}`]]
      : [],
  );
  const ofStep = limit?.component && phases.length > 1 && `The measured step: ${limit.text}`;
  const texts = [change?.text, ...limited, ofStep].filter(Boolean);
  const link = element('a', { href: '#phases', class: 'note screen-only' }, 'See each phase');
  return texts.length > 0 && card(block('row', 'Where the time goes', link), list(texts));
}

function failuresCard(causes: readonly FailureCause[]): HTMLElement {
  const items = causes.map((cause) => [
    element('p', {}, badge(cause.status), ' ', element('code', {}, headlineOf(cause))),
    note(cause.detail),
  ]);
  return element('div', { id: 'failures' }, card(FAILURES_TITLE, list(items)));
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
    elsewhere.map((best) => note(`Best ${best.label} at `, element('code', {}, fewSettings(best.configuration)))),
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
