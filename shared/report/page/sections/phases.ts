import * as Plot from '@observablehq/plot';
import { clamp, extent } from '../../../numerics/statistics';
import { describePairing, describePhaseCount, describeSuccessors, formatLength } from '../../../phases/summary';
import type { Phase, PhaseFindings } from '../../../study/phases';
import type { Warning } from '../../../study/warnings';
import { counted, formatPercent } from '../../../text/quantities';
import type { PhasesData } from '../../page-data';
import { formatChange } from '../../text/verdict';
import { barRows, rounded } from '../charts/axes';
import { Chart } from '../charts/chart';
import { tooltip } from '../charts/tips';
import { INK, LINE, phaseColour, phaseKey } from '../ui/colours';
import { block, type Content, card, element, list, note, type Section } from '../ui/dom';
import { keyed, notice } from '../ui/parts';
import { figure, tipOf } from '../ui/wording';
import type { ModelView } from '../view/model-view';
import { phaseTimesCard } from './phase-times';

export function phasesSection(data: PhasesData, view: ModelView | undefined): Section {
  const { phases, warnings, pairings, method } = data.result;
  const accounts = warnings.filter(isAccount).map(({ message }) => note(message));
  const draw = (): Content => [
    warnings.filter((warning) => !isAccount(warning)).map(({ message }) => notice('warn', 'Warning', message)),
    card(
      describePhaseCount(data.result),
      block(
        'panels',
        phases.map((_, index) => profileOf(data.result, index)),
      ),
      note(
        `Bars are means and lines are one deviation either way. A column has the same scale in every phase. Found by ${method}.`,
      ),
      accounts.length > 0 && element('details', {}, element('summary', { class: 'note' }, 'What was read'), accounts),
    ),
    changeCard(data.result),
    view && phaseTimesCard(data, view),
    pairings.length > 0 &&
      card(
        undefined,
        element(
          'details',
          { open: view ? undefined : '' },
          element('summary', {}, 'Traces that would share a host well'),
          list(pairings.map(describePairing)),
        ),
      ),
  ];
  return { id: 'phases', title: 'Phases', draw };
}

/** Which columns of a file were used is worth knowing, but nothing is wrong. */
function isAccount({ kind }: Warning): boolean {
  return kind === 'columns-used';
}

function changeCard({ change }: PhaseFindings): Content {
  if (!change) return undefined;
  const rows = change.phases.map((each, row) => ({ ...each, row }));
  const signed = (seconds: number): string => `${formatChange(seconds, true)} s`;
  const describe = ({ phase, seconds, low, high }: (typeof rows)[number]): string =>
    `${phase}: ${signed(seconds)} (90%: ${signed(low)} to ${signed(high)})`;
  const chart = new Chart(`The change by phase. ${rows.map(describe).join('; ')}`, (width) => ({
    ...barRows(
      rows.map(({ phase }) => phase),
      28,
      0.4 * width,
      64,
    ),
    x: { axis: null, domain: extent([0, ...rows.flatMap(({ low, high }) => [low, high])]) },
    color: { type: 'identity' },
    marks: [
      Plot.ruleY(rows, { y: 'row', x1: 0, x2: 'seconds', stroke: ({ row }) => phaseColour(row), strokeWidth: 16 }),
      Plot.ruleY(rows, { y: 'row', x1: 'low', x2: 'high', stroke: INK, strokeOpacity: 0.7 }),
      Plot.ruleX([0], { stroke: INK }),
      Plot.text(rows, { y: 'row', text: ({ seconds }) => signed(seconds), frameAnchor: 'right', dx: 64 }),
      tooltip(rows, { y: 'row', x: 'seconds', title: describe }, 'y'),
    ],
  }));
  return card('The change by phase', element('p', {}, change.text), chart, note('Lines are 90% intervals.'));
}

function profileOf({ phases, countsRows }: PhaseFindings, index: number): HTMLElement {
  const { name, share, visits, meanSeconds, transitions, usage, limit } = phases[index];
  return element(
    'figure',
    {},
    element('figcaption', {}, keyed(phaseKey(index), phaseColour(index), element('b', {}, name))),
    usage.length > 0 && profileChart(phases, index),
    note(
      `${formatPercent(share)} of the time, in ${counted(visits, 'visit')} of about ${formatLength(meanSeconds, { countsRows })}`,
      describeSuccessors(transitions, (next) => phaseKey(phases.findIndex((phase) => phase.name === next))),
    ),
    limit && element('p', {}, limit.text),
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
