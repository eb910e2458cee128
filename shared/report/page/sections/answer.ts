import type { Leak } from '../../../contracts/deployment';
import type { MetricFindings } from '../../../contracts/findings';
import { configurationKey, describeConfiguration } from '../../../space/dimension';
import { counted } from '../../../text/quantities';
import type { StudyData } from '../../page-data';
import { block, type Content, card, element, note, type Section } from '../dom';
import { badge, figures, notice, settings } from '../parts';
import { figure, interval } from '../wording';
import { alternativesCard, recommendationCard } from './recommendation';

export function answerSection({ findings, leaks }: StudyData): Section {
  const { recommendation, metrics, warnings } = findings;
  const measured = Object.entries(metrics);
  const answer = (): Content => {
    if (measured.length === 0)
      return notice('bad', 'There is no answer.', 'No deployment ended ok, so there is nothing to model.');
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
function bestCard(name: string, { better, best, accuracy }: MetricFindings): HTMLElement {
  const { measured, predicted, verified } = best;
  const kinds = [
    verified &&
      ({ evidence: 'verified', ...verified, detail: 'the median of the deployments that checked it' } as const),
    predicted && ({ evidence: 'predicted', ...predicted, detail: `90%: ${interval(predicted)}` } as const),
    { evidence: 'measured', ...measured, detail: 'a single sample, which may be luck' } as const,
  ];
  const [first, ...others] = kinds.filter((kind) => kind !== undefined);
  return card(
    block('row', `The ${better === 'lower' ? 'lowest' : 'highest'} ${name}`, badge(first.evidence)),
    settings(first.configuration),
    figures(
      [first, ...others].map(({ evidence, value, detail }) => ({
        label: `best ${evidence}`,
        value: figure(value),
        details: [detail],
      })),
    ),
    others.map(({ evidence, configuration }) =>
      note(
        `Best ${evidence} at `,
        configurationKey(configuration) === configurationKey(first.configuration)
          ? 'the same configuration'
          : element('code', {}, describeConfiguration(configuration)),
        '.',
      ),
    ),
    note(accuracy),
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
