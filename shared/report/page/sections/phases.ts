import { describePairing, describePhaseCount, describeSuccessors } from '../../../phases/summary';
import type { Phase } from '../../../study/phases';
import { counted, formatPercent, formatSeconds } from '../../../text/quantities';
import type { PhasesData } from '../../page-data';
import { profileChart } from '../charts/profile';
import { phaseColour, phaseKey } from '../ui/colours';
import { block, type Content, card, element, list, note, type Section } from '../ui/dom';
import { keyed, notice } from '../ui/parts';
import type { ModelView } from '../view/model-view';
import { phaseTimesCard } from './phase-times';

export function phasesSection(data: PhasesData, view: ModelView | undefined): Section {
  const { phases, warnings, pairings, method } = data.result;
  const draw = (): Content => [
    warnings.map(({ message }) => notice('warn', 'Warning', message)),
    card(
      describePhaseCount(data.result),
      block(
        'panels',
        phases.map((_, index) => profileOf(phases, index)),
      ),
      note(
        `Bars are means and lines are one deviation either way. A column has the same scale in every phase. Found by ${method}.`,
      ),
    ),
    view && phaseTimesCard(data, view),
    pairings.length > 0 && card('Would share a host well', list(pairings.map(describePairing))),
  ];
  return { id: 'phases', title: 'Phases', draw };
}

function profileOf(phases: readonly Phase[], index: number): HTMLElement {
  const { name, share, visits, meanSeconds, transitions, usage } = phases[index];
  return element(
    'figure',
    {},
    element('figcaption', {}, keyed(phaseKey(index), phaseColour(index), element('b', {}, name))),
    usage.length > 0 && profileChart(phases, index),
    note(
      `${formatPercent(share)} of the time, in ${counted(visits, 'visit')} of about ${formatSeconds(meanSeconds)}`,
      describeSuccessors(transitions, (next) => phaseKey(phases.findIndex((phase) => phase.name === next))),
    ),
  );
}
