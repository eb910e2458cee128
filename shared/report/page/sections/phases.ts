import * as Plot from '@observablehq/plot';
import { clamp, extent } from '../../../numerics/statistics';
import { describePairing, describePhaseCount, describeSuccessors, formatLength } from '../../../phases/summary';
import type { Phase, PhaseFindings } from '../../../study/phases';
import { counted, formatPercent } from '../../../text/quantities';
import type { PhasesData } from '../../page-data';
import { barRows, rounded } from '../charts/axes';
import { Chart, tooltip } from '../charts/chart';
import { INK, LINE, phaseColour, phaseKey } from '../ui/colours';
import { block, type Content, card, element, list, note, type Section } from '../ui/dom';
import { keyed, notice } from '../ui/parts';
import { figure, tipOf } from '../ui/wording';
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
        phases.map((_, index) => profileOf(data.result, index)),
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

function profileOf({ phases, countsRows }: PhaseFindings, index: number): HTMLElement {
  const { name, share, visits, meanSeconds, transitions, usage } = phases[index];
  return element(
    'figure',
    {},
    element('figcaption', {}, keyed(phaseKey(index), phaseColour(index), element('b', {}, name))),
    usage.length > 0 && profileChart(phases, index),
    note(
      `${formatPercent(share)} of the time, in ${counted(visits, 'visit')} of about ${formatLength(meanSeconds, { countsRows })}`,
      describeSuccessors(transitions, (next) => phaseKey(phases.findIndex((phase) => phase.name === next))),
    ),
  );
}

const ROW_PX = 20;

/** One phase's mean and deviation in each column. A column has the same scale in every phase. */
function profileChart(phases: readonly Phase[], index: number): Chart {
  const { name, usage } = phases[index];
  const rows = usage.map(({ column, mean, deviation, peak }, row) => {
    const placeOf = scaleOf(phases, column);
    return {
      row,
      zero: placeOf(0),
      mean: placeOf(mean),
      low: placeOf(mean - deviation),
      high: placeOf(mean + deviation),
      text: rounded(mean),
      tip: tipOf(column, `${figure(mean)} ± ${figure(deviation)}, peak ${figure(peak)}`),
    };
  });
  const described = usage.map(({ column, mean }) => `${column} ${figure(mean)}`).join(', ');
  const names = usage.map(({ column }) => column);
  return new Chart(`Mean readings during ${name}: ${described}`, (width) => ({
    ...barRows(names, ROW_PX, 0.38 * width, 56),
    x: { axis: null, domain: [0, 1] },
    marks: [
      Plot.ruleY(rows, { y: 'row', stroke: LINE, strokeOpacity: 0.5, strokeWidth: 12 }),
      Plot.ruleY(rows, { y: 'row', x1: 'zero', x2: 'mean', stroke: phaseColour(index), strokeWidth: 12 }),
      Plot.ruleY(rows, { y: 'row', x1: 'low', x2: 'high', stroke: INK, strokeOpacity: 0.7 }),
      Plot.text(rows, { y: 'row', text: 'text', frameAnchor: 'right', dx: 56 }),
      tooltip(rows, { y: 'row', x: 'mean', title: 'tip' }, 'y'),
    ],
  }));
}

/** From 0 to 1, over the column's means in all the phases and the deviations above them. */
function scaleOf(phases: readonly Phase[], column: string): (reading: number) => number {
  const usages = phases.flatMap(({ usage }) => usage.filter((each) => each.column === column));
  const [low, high] = extent([0, ...usages.flatMap(({ mean, deviation }) => [mean, mean + deviation])]);
  return (reading) => clamp((reading - low) / (high - low || 1), 0, 1);
}
