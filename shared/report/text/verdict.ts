import { describeConfiguration } from '../../space/dimension';
import type { Change, ComparedMetric, ComparisonFindings, Verdict } from '../../study/comparison';
import { counted, formatNumber, formatPercent } from '../../text/quantities';
import { listed } from '../../text/wording';

export const VERDICT_TITLES: Readonly<Record<Verdict, string>> = {
  worse: 'Worse',
  better: 'Better',
  same: 'Same',
  inconclusive: 'Inconclusive',
};

/** What a comparison found, in the pieces that the terminal, the report and `summary.md` lay out. */
export interface VerdictText {
  readonly title: string;
  readonly sentence: string;
  /** What the metrics' figures rest on. */
  readonly basis: string;
  readonly notes: readonly string[];
}

/** "+31%", or "+5" for a difference in the metric's own unit. */
export function formatChange(value: number, isAbsolute?: boolean): string {
  const text = isAbsolute ? formatNumber(value) : formatPercent(value);
  return text.startsWith('-') || Number.parseFloat(text) === 0 ? text : `+${text}`;
}

export function describeInterval({ low, high, isAbsolute }: Change): string {
  return `${formatChange(low, isAbsolute)} to ${formatChange(high, isAbsolute)}`;
}

/** "+31% (90%: +27% to +35%)". */
export function describeChange(change: Change): string {
  return `${formatChange(change.change, change.isAbsolute)} (90%: ${describeInterval(change)})`;
}

export function formatDetectable({
  detectable,
  isAbsolute,
}: Pick<ComparedMetric, 'detectable' | 'isAbsolute'>): string {
  if (detectable === 0) return 'any size';
  return isAbsolute ? formatNumber(detectable) : formatPercent(detectable);
}

/** "1.2 → 1.57, +31% (90%: +27% to +35%); a change of 7% could reliably be seen". */
function describeMetric(metric: ComparedMetric): string {
  const values = `${formatNumber(metric.before)} → ${formatNumber(metric.after)}`;
  return `${values}, ${describeChange(metric)}; a change of ${formatDetectable(metric)} could reliably be seen`;
}

/** For a terminal: the verdict, and then what it rests on. */
export function verdictLines(comparison: ComparisonFindings): string[] {
  const { title, sentence, basis, notes } = verdictText(comparison);
  const metrics = Object.entries(comparison.metrics).map(
    ([name, metric]) => `${name} (${metric.verdict}): ${describeMetric(metric)}`,
  );
  const details = metrics.length > 0 ? [`${basis}:`, ...metrics.map((line) => `  ${line}`), ...notes] : notes;
  return [`${title}: ${sentence}`, ...details.map((line) => `  ${line}`)];
}

export function verdictText(comparison: ComparisonFindings): VerdictText {
  const { verdict, where, overall, pairs } = comparison;
  const basis = where
    ? `From ${counted(pairs, 'fresh pair')} there`
    : overall
      ? `On average over ${counted(overall.configurations, 'configuration')}, from ${counted(pairs, 'pair')}`
      : `From ${counted(pairs, 'pair')}`;
  const notes = [failureNote(comparison), whereNote(comparison), doubtNote(comparison)];
  return {
    title: VERDICT_TITLES[verdict],
    sentence: sentenceOf(comparison),
    basis,
    notes: notes.filter((note) => note !== undefined),
  };
}

function namesOf({ dimension, before, after }: ComparisonFindings): string[] {
  return [before, after].map((value) => describeConfiguration({ [dimension]: value }));
}

function sentenceOf(comparison: ComparisonFindings): string {
  const { verdict, where, overall, tolerance, isBroken, metrics } = comparison;
  const [before, after] = namesOf(comparison);
  const average =
    overall && !isBroken ? ` on average over the ${counted(overall.configurations, 'configuration')} measured` : '';
  const scope = where ? ` at ${describeConfiguration(where)}` : average;
  if (isBroken) return `${after} fails more often than ${before}${scope}.`;
  if (verdict === 'inconclusive') return `Sonde cannot tell how ${after} compares with ${before}.`;
  if (verdict === 'same') return `${after} is within ${formatPercent(tolerance)} of ${before}${scope}.`;
  const changes = Object.entries(metrics)
    .filter(([, metric]) => metric.verdict === verdict)
    .map(([name, metric]) => `${name} ${describeChange(metric)}`);
  return `${after} is ${verdict} than ${before}${scope}: ${changes.join(', ')}.`;
}

function failureNote(comparison: ComparisonFindings): string | undefined {
  const { failures, where } = comparison;
  if (!failures) return undefined;
  const [before, after] = namesOf(comparison);
  const among = where ? `${counted(failures.pairs, 'fresh pair')} there` : counted(failures.pairs, 'pair');
  const ok = (failed: number): string => (failed === failures.pairs ? 'none' : formatNumber(failures.pairs - failed));
  return `Of ${among}, ${before} ended ok in ${ok(failures.before)}, and ${after} in ${ok(failures.after)}.`;
}

function whereNote({ verdict, where, overall }: ComparisonFindings): string | undefined {
  if (!overall) return undefined;
  if (!where) return verdict === 'worse' ? 'No single configuration was confirmed as the worst.' : undefined;
  const changes = Object.entries(overall.metrics).map(([name, metric]) => `${name} ${describeChange(metric)}`);
  return [
    verdict === 'worse' && `That is the worst that was confirmed, of ${counted(overall.tried, 'configuration')} tried.`,
    overall.isBroken && 'Over all of them it fails more often too.',
    changes.length > 0 &&
      `On average over the ${formatNumber(overall.configurations)} measured: ${changes.join(', ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function doubtNote({ doubt, suspect = {}, tolerance, metrics, overall }: ComparisonFindings): string | undefined {
  switch (doubt) {
    case 'few-pairs':
      return 'A verdict needs at least 3 pairs of deployments. Raise the budget.';
    case 'failures':
      return 'Those failures stand in the way of a verdict. "sonde logs" shows their causes.';
    case 'few-configurations':
      return 'Too few configurations were measured to speak for the whole space. Raise the budget, or narrow the space.';
    case 'unconfirmed':
      return `At ${describeConfiguration(suspect)} the change may be larger than ${formatPercent(tolerance)}, and fresh pairs have not settled it. Raise the budget.`;
    case 'noise': {
      const open = Object.entries(overall?.metrics ?? metrics).filter(([, { verdict }]) => verdict === 'inconclusive');
      const leans = open.some(([, { low, high }]) => low > 0 || high < 0);
      const caution = leans ? ' A verdict needs more certainty than a 90% interval gives.' : '';
      return `For ${listed(open.map(([name]) => name))}, these pairs show neither a change beyond ${formatPercent(tolerance)} nor that there is none.${caution} Raise the budget or the tolerance.`;
    }
    default:
      return undefined;
  }
}
