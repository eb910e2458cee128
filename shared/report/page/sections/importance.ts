import * as Plot from '@observablehq/plot';
import type { Importance, MetricFindings, Rule } from '../../../study/findings';
import { formatPercent } from '../../../text/quantities';
import { effectRemarks } from '../../text/summary';
import { barRows } from '../charts/axes';
import { Chart } from '../charts/chart';
import { ACCENT } from '../ui/colours';
import { block, card, element, list, note, type Section } from '../ui/dom';
import { keyed } from '../ui/parts';
import { regionLetter } from '../view/grid';
import type { ModelView } from '../view/model-view';

export function importanceSection(view: ModelView): Section {
  const cards = (metric: string): HTMLElement =>
    block('columns', importanceCard(metric, view.findingsOf(metric)), rulesCard(view.findingsOf(metric).rules));
  return { id: 'importance', title: 'What matters', draw: () => view.byMetric([], cards) };
}

function importanceCard(metric: string, findings: MetricFindings): HTMLElement {
  const title = `Importance to ${metric}`;
  const important = findings.importance.filter(({ share }) => share > 0);
  return card(
    title,
    important.length > 0 ? importanceChart(metric, important) : note('No dimension stands out from the noise.'),
    effectRemarks(findings.importance).map(([label, text]) => note(`${label}: ${text}.`)),
  );
}

function rulesCard(rules: readonly Rule[]): HTMLElement | false {
  const items = rules.map(({ text, share, trends }, index) =>
    keyed(
      regionLetter(index),
      undefined,
      text,
      ' ',
      // The rules of 0.1.0 have no trends, and their shares are of the whole space.
      element('span', { class: 'note' }, `(${formatPercent(share)} of the space${trends ? ' that runs' : ''})`),
    ),
  );
  return rules.length > 0 && card('Regions', list(items));
}

const ROW_PX = 30;

function importanceChart(metric: string, importance: readonly Importance[]): Chart {
  const rows = importance.map((each, row) => ({ ...each, row, text: formatPercent(each.share) }));
  const described = rows.map(({ dimension, text }) => `${dimension} ${text}`).join(', ');
  const names = rows.map(({ dimension }) => dimension);
  return new Chart(`Importance to ${metric}: ${described}`, (width) => ({
    ...barRows(names, ROW_PX, 0.5 * width, 44),
    x: { axis: null, domain: [0, rows[0].share] },
    marks: [
      Plot.ruleY(rows, { y: 'row', x1: 0, x2: 'share', stroke: ACCENT, strokeWidth: 18, title: 'dimension' }),
      Plot.text(rows, { y: 'row', x: 'share', text: 'text', textAnchor: 'start', dx: 6 }),
    ],
  }));
}
