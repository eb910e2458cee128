import type { Phase, PhaseFindings } from '../../../contracts/phases';
import { counted, formatPercent, formatSeconds } from '../../../text/quantities';
import type { PhasesData } from '../../page-data';
import { phaseColour, phaseKey } from '../charts/colours';
import { profileChart } from '../charts/profile';
import { ribbonsChart } from '../charts/ribbons';
import { traceCharts } from '../charts/trace';
import { choice } from '../controls';
import { block, type Content, card, element, list, note, type Section } from '../dom';
import type { Exploration } from '../exploration';
import { keyed, notice } from '../parts';
import { live, Signal } from '../signal';
import { phaseLegend, phaseTimesCard } from './phase-times';

const MOST_SUCCESSORS = 2;

export function phasesSection(data: PhasesData, exploration: Exploration | undefined): Section {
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
    data.traces.length > 0 && tracesCard(data),
    exploration && phaseTimesCard(data, exploration),
    pairingsCard(data.result),
  ];
  return { id: 'phases', title: 'Phases', draw };
}

function profileOf(phases: readonly Phase[], index: number): HTMLElement {
  const { name, share, visits, meanSeconds, transitions, usage } = phases[index];
  const successors = Object.entries(transitions)
    .sort(([, left], [, right]) => right - left)
    .slice(0, MOST_SUCCESSORS)
    .map(([next, probability]) => `${next} (${formatPercent(probability)})`);
  return element(
    'figure',
    {},
    element(
      'figcaption',
      {},
      keyed(phaseKey(index), phaseColour(index), element('b', {}, name), ` ${formatPercent(share)} of the time`),
    ),
    usage.length > 0 && profileChart(phases, index),
    note(
      `${counted(visits, 'visit')} of about ${formatSeconds(meanSeconds)}`,
      successors.length > 0 && `; then ${successors.join(' or ')}`,
    ),
  );
}

function tracesCard({ result: { phases, traceCount }, traces }: PhasesData): HTMLElement {
  const chosen = new Signal(traces[0]);
  const detail = (): Content => {
    const { rowCount, buckets } = chosen.value;
    return [
      element('div', {}, traceCharts(chosen.value, phases)),
      rowCount > buckets.length &&
        note(
          `${counted(rowCount, 'row')} in ${counted(buckets.length, 'step')}. Each shows its mean, a band from its lowest reading to its highest, and its commonest phase.`,
        ),
    ];
  };
  return card(
    'Traces by phase',
    phaseLegend(phases),
    ribbonsChart(traces, phases),
    traceCount > traces.length &&
      note(`An even choice of ${traces.length} of the ${counted(traceCount, 'trace')}. All are in labels.csv.`),
    traces.length > 1 &&
      block(
        'row',
        choice('Trace', traces, chosen, ({ name }) => name),
      ),
    live([chosen], detail),
  );
}

function pairingsCard({ pairings }: PhaseFindings): HTMLElement | false {
  const items = pairings.map(
    ({ traces, contention }) => `${traces.join(' and ')} (contention ${formatPercent(contention)})`,
  );
  return items.length > 0 && card('Would share a host well', list(items));
}
