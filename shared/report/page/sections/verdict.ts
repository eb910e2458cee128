import type { ComparisonFindings } from '../../../study/comparison';
import { formatNumber } from '../../../text/quantities';
import { describeInterval, formatChange, formatDetectable, verdictText } from '../../text/verdict';
import { card, note } from '../ui/dom';
import { figures, notice } from '../ui/parts';

const TONES = { worse: 'bad', better: 'good', same: 'good', inconclusive: 'warn' } as const;

/** The answer of a study with `compare`. */
export function verdictCard(comparison: ComparisonFindings): HTMLElement {
  const { title, sentence, basis, notes } = verdictText(comparison);
  const changes = Object.entries(comparison.metrics).map(([name, metric]) => ({
    label: `${name} (${metric.verdict})`,
    value: formatChange(metric.change, metric.isAbsolute),
    details: [
      `90%: ${describeInterval(metric)}`,
      `from ${formatNumber(metric.before)} to ${formatNumber(metric.after)}`,
      `a change of ${formatDetectable(metric)} could reliably be seen`,
    ],
  }));
  return card(
    'Verdict',
    notice(TONES[comparison.verdict], `${title}:`, sentence),
    changes.length > 0 && [figures(changes), note(`${basis}.`)],
    notes.map((text) => note(text)),
  );
}
