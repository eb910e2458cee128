import { type Configuration, describeConfiguration } from '../../space/dimension';
import { counted, formatNumber, formatPercent } from '../../text/quantities';
import type { Comparison, Difference, Figures, MetricComparison } from '../../verdicts/finished/compare';
import { describeInterval, formatChange, formatDetectable } from './verdict';

const MOST_LISTED = 10;

/** What `sonde compare` prints: the verdict, and then each metric. */
export function describeComparison(comparison: Comparison): string {
  const { metrics, broken, mended } = comparison;
  return [
    sentenceOf(comparison),
    '',
    ...Object.entries(metrics).flatMap(([name, metric]) => metricLines(name, metric)),
    ...configurationLines('No longer runs:', broken),
    ...configurationLines('Now runs:', mended),
  ]
    .join('\n')
    .trim();
}

function sentenceOf({ verdict, tolerance, metrics, broken }: Comparison): string {
  if (Object.keys(metrics).length === 0 && broken.length === 0) {
    return 'Worse: there is a regression. No deployment of the second study ended ok.';
  }
  return {
    worse: 'Worse: there is a regression.',
    better: 'Better: there is a gain, and no regression was found.',
    same: `Same: the studies are within ${formatPercent(tolerance)} of each other.`,
    inconclusive:
      'Inconclusive: Sonde cannot tell whether there is a regression.\nThe machine may have drifted between the studies. One study with "compare" measures both in turns, and sees smaller changes.',
  }[verdict];
}

function metricLines(name: string, metric: MetricComparison): string[] {
  const { verdict, unit, compared, differences, detectable, isAbsolute } = metric;
  const seen =
    detectable === undefined
      ? 'There are too few runs to show the noise. Set "repeats".'
      : `A change of ${formatDetectable({ detectable, isAbsolute })} everywhere could reliably be seen.`;
  return [
    `${name} (${verdict}): ${describeFigures(metric, unit)}, over ${counted(compared, 'configuration')}`,
    ...listed(differences.map((difference) => describeDifference(difference, unit))),
    `  ${seen}`,
  ];
}

function describeFigures({ before, after, change, low, high, isAbsolute }: Figures, unit?: string): string {
  const values = [before, after].map((value) => `${formatNumber(value)}${unit ? ` ${unit}` : ''}`).join(' → ');
  const interval =
    low === undefined || high === undefined ? '' : `, 90%: ${describeInterval({ change, low, high, isAbsolute })}`;
  return `${values} (${formatChange(change, isAbsolute)})${interval}`;
}

function describeDifference(difference: Difference, unit?: string): string {
  const { verdict, where, configurations } = difference;
  return `${verdict.padEnd(8)}${where}: ${describeFigures(difference, unit)}, in ${counted(configurations, 'configuration')}`;
}

function configurationLines(title: string, configurations: readonly Configuration[]): string[] {
  return configurations.length === 0 ? [] : [title, ...listed(configurations.map(describeConfiguration))];
}

function listed(lines: readonly string[]): string[] {
  const more = lines.length > MOST_LISTED ? [`and ${lines.length - MOST_LISTED} more, which --json lists`] : [];
  return [...lines.slice(0, MOST_LISTED), ...more].map((line) => `  ${line}`);
}
