import type { Phase, PhaseFindings } from '../../../study/phases';
import { counted, formatPercent, formatSeconds } from '../../../text/quantities';
import type { PhasesData } from '../../page-data';
import { profileChart } from '../charts/profile';
import { phaseColour, phaseKey } from '../ui/colours';
import { block, type Content, card, element, list, note, type Section } from '../ui/dom';
import { keyed, notice } from '../ui/parts';
import type { ModelView } from '../view/model-view';
import { phaseTimesCard } from './phase-times';

const MOST_SUCCESSORS = 2;

export function phasesSection(data: PhasesData, view: ModelView | undefined): Section {
  const { phases, warnings, rowCount, traceCount, method } = data.result;
  const draw = (): Content => [
    warnings.map(({ message }) => notice('warn', 'Warning', message)),
    card(
      `${counted(phases.length, 'phase')} in ${counted(rowCount, 'row')} of ${counted(traceCount, 'trace')}`,
      block(
        'panels',
        phases.map((_, index) => profileOf(phases, index)),
      ),
      note(
        `Bars are means and lines are one deviation either way. A column has the same scale in every phase. Found by ${method}.`,
      ),
    ),
    view && phaseTimesCard(data, view),
    pairingsCard(data.result),
  ];
  return { id: 'phases', title: 'Phases', draw };
}

function profileOf(phases: readonly Phase[], index: number): HTMLElement {
  const { name, share, visits, meanSeconds, transitions, usage } = phases[index];
  const successors = Object.entries(transitions)
    .sort(([, left], [, right]) => right - left)
    .slice(0, MOST_SUCCESSORS)
    .map(
      ([next, probability]) =>
        `${phaseKey(phases.findIndex((phase) => phase.name === next))} (${formatPercent(probability)})`,
    );
  return element(
    'figure',
    {},
    element('figcaption', {}, keyed(phaseKey(index), phaseColour(index), element('b', {}, name))),
    usage.length > 0 && profileChart(phases, index),
    note(
      `${formatPercent(share)} of the time, in ${counted(visits, 'visit')} of about ${formatSeconds(meanSeconds)}`,
      successors.length > 0 && `; then ${successors.join(' or ')}`,
    ),
  );
}

function pairingsCard({ pairings }: PhaseFindings): HTMLElement | false {
  const items = pairings.map(
    ({ traces, contention }) => `${traces.join(' and ')} (contention ${formatPercent(contention)})`,
  );
  return items.length > 0 && card('Would share a host well', list(items));
}
