import type { Leak } from '../../../contracts/deployment';
import { configurationKey, describeConfiguration } from '../../../space/dimension';
import type { MetricFindings } from '../../../study/findings';
import { counted } from '../../../text/quantities';
import type { StudyData } from '../../page-data';
import { block, type Content, card, element, note, type Section } from '../ui/dom';
import { badge, figures, notice, settings } from '../ui/parts';
import { figure } from '../ui/wording';
import { bestsOf } from '../view/model-view';
import { alternativesCard, recommendationCard } from './recommendation';

export function answerSection({ findings, leaks }: StudyData): Section {
  const { recommendation, metrics, warnings } = findings;
  const measured = Object.entries(metrics);
  const answer = (): Content => {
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
      answer(),
      leaks.length > 0 && leakNotice(leaks),
      warnings.map(({ message }) => notice('warn', 'Warning', message)),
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
  const wasMeasured = elsewhere.every(({ evidence }) => evidence !== 'measured');
  const evidence = first.evidence === 'predicted' && wasMeasured ? 'measured' : first.evidence;
  return card(
    block('row', `The ${findings.better === 'lower' ? 'lowest' : 'highest'} ${name}`, badge(evidence)),
    settings(first.configuration),
    figures(
      bests.map((best) => ({ label: `best ${best.evidence}`, value: figure(best.value), details: [best.detail] })),
    ),
    elsewhere.map((best) =>
      note(`Best ${best.evidence} at `, element('code', {}, describeConfiguration(best.configuration))),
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
