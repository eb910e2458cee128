import { sum } from '../../numerics/statistics';
import { evenlyChosen } from '../../numerics/vectors';
import { describeConfiguration } from '../../space/dimension';
import { describeSize } from '../../space/size';
import type { Best, Findings, Importance, MetricFindings, ParetoFront } from '../../study/findings';
import { SAMPLE_STATUSES } from '../../study/sample';
import { counted, formatNumber, formatPercent } from '../../text/quantities';
import { failureLines } from './failures';
import { describeEstimate, EVIDENCE_WORDS, recommendationLines } from './recommendation';
import { verdictLines } from './verdict';

const MOST_PARETO_POINTS = 5;

/** The short account of a study for a terminal, without its warnings, which belong on stderr. */
export function summarise(findings: Findings): string {
  const { baseline, recommendation, failureCauses, metrics, pareto } = findings;
  const sections = [
    ...(findings.comparison ? [verdictLines(findings.comparison)] : []),
    [`${findings.name}: ${describeCounts(findings)}`],
    ...(baseline ? [[baseline.text]] : []),
    ...(recommendation ? [recommendationLines(recommendation)] : []),
    ...(failureCauses ? [failureLines(failureCauses)] : []),
    ...Object.entries(metrics).map(([name, metric]) => metricLines(name, metric)),
    ...(pareto && pareto.points.length > 1 ? [paretoLines(pareto)] : []),
  ];
  return sections.map((lines) => lines.join('\n')).join('\n\n');
}

export function describeCounts(findings: Findings): string {
  const { counts, reused, spaceSize, isSizeEstimated, spaceSizeBounds, spent } = findings;
  const size = describeSize({ count: spaceSize, isExact: !isSizeEstimated, bounds: spaceSizeBounds });
  const statuses = SAMPLE_STATUSES.flatMap((status) =>
    counts[status] ? `${formatNumber(counts[status] ?? 0)} ${status}` : [],
  );
  const own = `${counted(sum(Object.values(counts)), 'sample')}${statuses.length > 0 ? ` (${statuses.join(', ')})` : ''}`;
  const earlier = reused > 0 ? ` and ${formatNumber(reused)} reused` : '';
  const cost = spent === undefined ? '' : `, at a cost of ${formatNumber(spent)}`;
  return `${own}${earlier} in a space of ${size}${cost}`;
}

/** A model that sees no effect has no best worth showing. */
export function bestEstimateOf({ best, importance }: MetricFindings): MetricFindings['best']['predicted'] {
  return importance.some(({ share }) => share > 0) ? best.predicted : undefined;
}

function metricLines(name: string, findings: MetricFindings): string[] {
  const { better, accuracy, best, importance, rules } = findings;
  const { measured, verified } = best;
  const predicted = bestEstimateOf(findings);
  const shares = importance
    .filter(({ share }) => share > 0)
    .map(({ dimension, share }) => `${dimension} ${formatPercent(share)}`);
  const placed = (value: string, at: Best): string => `${value} at ${describeConfiguration(at.configuration)}`;
  const rows = [
    ['Best measured', placed(formatNumber(measured.value), measured)],
    [
      'Best estimate',
      predicted && `${placed(describeEstimate(predicted), predicted)} (${EVIDENCE_WORDS[predicted.evidence]})`,
    ],
    ['Best verified', verified && placed(formatNumber(verified.value), verified)],
    ['Importance', shares.join(', ') || 'no dimension stands out from the noise'],
    ...effectRemarks(importance),
    ...rules.map(({ text }, index) => [index === 0 ? 'Rules' : '', text]),
  ];
  const lines = rows.flatMap(([label = '', text]) => (text ? [`  ${label.padEnd(16)}${text}`] : []));
  return [`${name} (${better} is better)`, `  ${accuracy}`, ...lines];
}

/** The dimensions whose effect was not seen, under a label that says what that means. */
export function effectRemarks(importance: readonly Importance[]): [label: string, text: string][] {
  const namesOf = (wanted: Importance['effect']): string =>
    importance.flatMap(({ dimension, effect }) => (effect === wanted ? dimension : [])).join(', ');
  const [none, unknown] = [namesOf('none'), namesOf('unknown')];
  // Otherwise "quality 100%" would read as though nothing else could matter.
  const leftOut = namesOf('seen') && ', so left out of the shares';
  const remarks: [string, string][] = [
    ['No effect', none && `${none} (too small to matter, if any)`],
    ['Unknown', unknown && `${unknown} (too few samples to tell${leftOut})`],
  ];
  return remarks.filter(([, text]) => text);
}

function paretoLines({ metric, points }: ParetoFront): string[] {
  const lines = evenlyChosen(points, MOST_PARETO_POINTS).map(
    ({ cost, value, configuration }) =>
      `  ${formatNumber(cost).padEnd(8)}${formatNumber(value).padEnd(8)}${describeConfiguration(configuration)}`,
  );
  return [`The best estimated ${metric} for each hourly cost`, ...lines];
}
